"""Regular expressions mean what they do in RE2, on either library, and none runs away."""

import subprocess
import sys

import pytest

from spade_logic.datalog.language import patterns
from spade_logic.support.errors import LimitError

# Each answer is RE2's.
MEANINGS = [
    *((r"^\d+$", "12\n", False), (r"(?m)^\d+$", "12\n", True), (r"a\z", "a\n", False)),
    *((r"\d", "\u0663", False), (r"[\w.]", "é", False), (r"^\W$", "é", True)),
    *((r"\s", "\u00a0", False), (r"\bA\b", "éAé", True), (r"(?i)É", "é", True)),
    *((r"^\pL+$", "é", True), (r"^[\p{Greek}\d]+$", "λ1", True), (r"[[:alpha:]]", "1", False)),
    *((r"^[[:digit:]x]+$", "1x", True), (r"\Qa.b\E$", "a.b", True), (r"\Qa.b", "axb", False)),
    *((r"\x{e9}", "é", True), (r"[\x{e0}-\x{ff}]", "é", True), (r"^a{d}$", "a{d}", True)),
    *((r"^a{,2}$", "a", False), (r"[$]", "$", True), (r"\$a", "$a", True), (r"[]a]", "]", True)),
    *((r"a(?i)b", "aB", True), (r"a(?i)b", "Ab", False), (r"(?<x>a){2}", "aa", True)),
    *((r"[a&&b]", "&", True), (r"[[a]", "[", True), (r"\\d", "\\d", True), ("", "", True)),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("steps", [0, 10**8], ids=["timed", "untimed"])
def test_a_pattern_means_what_it_does_in_re2(steps, monkeypatch):
    monkeypatch.setattr(patterns, "_MOST_UNTIMED_STEPS", steps)
    found = [(each, text, patterns.Pattern(each).occurs_in(text)) for each, text, _ in MEANINGS]
    assert found == MEANINGS


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("^(a|aa)+$", "a" * 200 + "!"),
        ("a*a*a*a*a*a*[bc]", "a" * 5000),
        ("^(a|a){40}$", "a" * 40 + "!"),
    ],
    ids=range(3),
)
def test_a_runaway_search_is_refused(pattern, text, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS_FOR_A_SEARCH", 0.02)
    with pytest.raises(LimitError, match="ran past the limit"):
        patterns.Pattern(pattern).occurs_in(text)


def test_a_short_search_needs_no_other_library():
    program = (
        "import sys; from spade_logic.datalog.language.patterns import Pattern;"
        r"assert Pattern(r'^\s*(\d+,?)++$').occurs_in('2,4,8') and 'regex' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
