"""generate.py [--check] [PAGE...]: bring the manual's generated parts up to date, or check them.

A `<!-- generated: NAME -->` region is rewritten from the rules. Each command in a `console` block
is run in a copy of examples/, after the blocks marked `<!-- file: NAME -->` above it are saved.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from spade_logic.auditing.reference import relation_records, rule_record
from spade_logic.querying.exports import by_role
from spade_logic.rulebook.rule_files import open_rulebook
from spade_logic.support.resources import shown_path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REGION = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.S)
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)```\n", re.S)


def prose(text):
    return re.sub(r"`[^`]*`|[<*]", lambda m: m[0] if m[0][0] == "`" else "\\" + m[0], text)


def rules():
    book = open_rulebook()
    for group in "spade", "safety", "collection":
        yield f"\n## Group `{group}`\n"
        for rule in (each for each in book.rules.values() if each.groups[0] == group):
            record, path = rule_record(rule, book), shown_path(rule.place.path)
            level = rule.level.capitalize() + "".join(f", group `{g}`" for g in rule.groups[1:])
            yield f"### {rule.name}\n\n{level}, in [{path}](../{path}).\n"
            yield prose(rule.explanation) + "\n"
            if group == "safety":
                yield from shortest_example(record)
            else:
                yield "```text\n" + "\n".join(dict.fromkeys(record["messages"])) + "\n```\n"


def shortest_example(record):
    """The shortest failing example that makes sense alone: no lockfile, options or block facts."""
    for each in sorted(record["examples"], key=lambda each: len(each["text"])):
        setup = any(each[field] for field in ("lockfile", "manifests", "select", "ignore"))
        if each["fails"] and not setup and not re.search(r"name: (known|table)\.", each["text"]):
            text = each["text"].removeprefix("name: example\nblocks:\n")
            yield f"Fails: {each['title']}\n\n```yaml\n{text}```\n"
            return


def schema():
    sections = by_role(open_rulebook().relations.values())
    for heading in "Public relations", "Input facts":
        relations = sections[heading]
        yield f"\n## {heading}\n\n| Relation | Meaning |\n| --- | --- |"
        yield from (f"| `{each.signature}` | {prose(each.meaning)} |" for each in relations)
    yield ""


def clauses(*names):
    book = open_rulebook()
    yield "```prolog"
    for name in names:
        record = relation_records(name, book)[0]
        yield from (clause["text"] for clause in record["clauses"])
    yield "```"


def portability():
    from pyDatalog import Logic, pyDatalog

    files, refused = sorted(ROOT.glob("rules/**/*.dl")), 0
    for file in files:
        Logic()
        try:
            pyDatalog.load(file.read_text("utf-8"))
        except Exception:
            refused += 1
    yield f"Of the {len(files)} built-in rule files, {refused} do not load there."


def replayed(block, folder):
    name, language, text = block.groups()
    if name:
        Path(folder, name).parent.mkdir(exist_ok=True)
        Path(folder, name).write_text(text, "utf-8")
    if language != "console":
        return block[0]
    lines = []
    for command in re.findall(r"(?m)^\$ (.*)", text):
        done = subprocess.run(
            [sys.executable, "-m", "spade_logic", *shlex.split(command)[1:]],
            cwd=folder,
            env={**os.environ, "SPADE_DIR": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        lines.append(f"$ {command}\n{done.stdout}")
    return f"```console\n{''.join(lines)}```\n"


def generated(region):
    name, *arguments = region[2].split()
    writers = {"rules": rules, "schema": schema, "clauses": clauses, "portability": portability}
    return region[1] + "\n".join(writers[name](*arguments)) + "\n" + region[3]


def current(text):
    text = REGION.sub(generated, text)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
        return BLOCK.sub(lambda block: replayed(block, folder), text)


def main():
    stale = False
    named = [Path(each).resolve() for each in sys.argv[1:] if each != "--check"]
    for page in named or PAGES:
        written = page.read_text("utf-8")
        wanted = current(written)
        if wanted != written and "--check" in sys.argv:
            print(f"{page.relative_to(ROOT)} is stale; run python docs/generate.py")
            stale = True
        elif wanted != written:
            page.write_text(wanted, "utf-8")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
