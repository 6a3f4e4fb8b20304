"""recorded_runs.py FOLDER COMMAND...: fail if the checker agrees with too few real runs."""

import runpy
import sys
from pathlib import Path

TARGETS = {
    "fails, and has an error": 0.98,
    "is wrong, and has a finding": 0.95,
    "runs, and has no error": 1.0,
    "runs, and has no finding": 0.95,
}
INSPECTED = {**TARGETS, "only the data shows the fault, and it has a finding": 0.8}


def main(folder, *command):
    score = runpy.run_path(str(Path(folder, "score.py")))["score"]
    missed = False
    for inspect, targets in (False, TARGETS), (True, INSPECTED):
        scores = score(Path(folder, "cases.jsonl"), list(command), inspect)
        for measure, target in targets.items():
            share = sum(scores[measure].values()) / len(scores[measure])
            print(f"{share:6.1%} (target {target:.0%}): {measure}{', with --inspect' * inspect}")
            missed |= share < target
    return missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
