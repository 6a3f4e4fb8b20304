"""The relations that Python reads from the rules or writes into them, by their columns' kinds.

A rule set that lacks one, or gives it other columns, is refused when it is built.
"""

INTERFACE: dict[str, tuple[str, ...]] = {}


def _relation(name: str, *kinds: str) -> str:
    INTERFACE[name] = kinds
    return name


# Written from the headers of the rules, and from the selection.
FINDING = _relation("finding", "text", "block")
FAULT = _relation("fault", "finding", "value", "value")
REPORTED = _relation("reported", "rule", "block")
FINDING_OF = _relation("finding_of", "finding", "rule", "text")
RULE_GROUP = _relation("rule_group", "rule", "text")
BUILT_IN = _relation("built_in", "rule")
IGNORED = _relation("ignored", "rule")

# Read and written to tell which findings rest on facts about another version.
BLOCK_SIGNATURE = _relation("block_signature", "text", "text")
DIGEST_AT = _relation("digest_at", "type", "text", "text")
PORT_DIGEST = _relation("port_digest", "type", "text", "text")
CARRIED = _relation("carried", "type", "text")
EXACT_FAULT = _relation("exact_fault", "finding", "value", "value")

# Read to tell which sources to inspect.
FETCHING_ARG = _relation("fetching_arg", "type", "arg", "text")

# Read to check the names in a user's facts.
WORD = _relation("known_word", "text", "text")
SYNONYM = _relation("value_synonym", "text", "text")

# Read for a verdict.
HIDDEN = _relation("hidden", "finding", "value", "value")
BATCH_LINE = _relation("batch_line", "value", "number", "finding", "value", "value")
UNCONFIRMED = _relation("unconfirmed", "finding", "value", "value")
CARRIED_TO = _relation("carried_to", "block", "text")
WITHHOLDS_LOCKFILE = _relation("withholds_lockfile")

# Read to tell whether an unsafe fix causes a finding, or only uncovers it.
LOOKS_FOR = _relation("looks_for", "text", "finding")

# Read to name and draw the wiring.
WRITTEN = _relation("written", "block", "block")
POSITION = _relation("position", "block", "position")
UUID = _relation("uuid", "block", "id")
HAS_ID = _relation("has_id", "block", "block")
HAS_TYPE = _relation("has_type", "block", "type")
REFERENCE = _relation("reference", "block", "index", "block")
EXPLICIT = _relation("explicit", "block", "index", "text")
TURN = _relation("turn", "block", "index", "text", "number")
TAKES = _relation("takes", "block", "number", "text")
FEEDS = _relation("feeds", "block", "index", "text", "text")
WIRE = _relation("wire", "block", "text", "block", "text")
DEPENDS_ON = _relation("depends_on", "block", "block")
INSIDE_MAP = _relation("inside_map", "block", "block")
MAP_DEPTH = _relation("map_depth", "block", "number")

# Read to show what a wire carries.
KNOWN_DATA = _relation("known_data", "block", "text", "text", "value")
KNOWN_COLUMN = _relation("known_column", "block", "text", "text")
ALL_KNOWN = _relation("all_known", "block", "text")
READS_COLUMNS = _relation("reads_columns", "type", "arg", "text")

# Read to compare two versions.
ARGUMENT = _relation("argument", "block", "arg", "text", "text")
ARGUMENT_VALUE = _relation("argument_value", "block", "arg", "value")
PIN = _relation("pin", "block", "text")
CANONICAL_ARG = _relation("canonical_arg", "block", "arg", "text")
CACHEABLE = _relation("cacheable", "block")
KEY_PART = _relation("key_part", "block", "text", "value", "value")
KEYED_OUTPUT = _relation("keyed_output", "block", "block", "text")
KEYED_BY_NAMES = _relation("keyed_by_names", "block", "block")
WRITES_ONCE = _relation("writes_once", "block", "arg", "arg")

# Read to describe block types.
SCALAR_INPUT = _relation("scalar_input", "type", "arg", "text")
DATA_INPUT = _relation("data_input", "type", "text", "text")
DECLARES_OUTPUT = _relation("declares_output", "type", "text", "text")
ACCEPTS = _relation("accepts", "type", "text", "text")
FITS = _relation("fits", "text", "text")
CHOICES = _relation("choices", "type", "arg", "text")
REQUIREMENT = _relation("requirement", "type", "arg", "text")
DEFAULT_VALUE = _relation("default_value", "type", "arg", "text", "value")
DEFAULT_TEXT = _relation("default_text", "type", "arg", "text")

# Read to find and add blocks that fit.
SUITS = _relation("suits", "block", "text", "type", "text")
MADE_FOR = _relation("made_for", "block", "text", "type", "text")
UNFIT_BY_DATA = _relation("unfit_by_data", "block", "text", "type", "text", "text", "value")
BRIDGES = _relation("bridges", "type", "block", "block", "text")
MAY_WIRE = _relation("may_wire", "block", "index", "text", "text")
CHOSEN_WIRE = _relation("chosen_wire", "block", "block", "text", "text")
STOPS_ADD = _relation("stops_add", "rule", "text")
STATE = _relation("state", "block", "arg", "text", "arg", "text")

# Chosen by a search, or read to fill in its witness.
AIMED = _relation("aimed", "block", "index", "text")
REFERENCE_KEY = _relation("reference_key", "block", "index", "text")
BINDING = _relation("binding", "block", "id")
ALLOWED = _relation("allowed", "type", "arg", "text")
HAS_FORM = _relation("has_form", "type", "arg", "text")
FORM_SAMPLE = _relation("form_sample", "text", "text")
