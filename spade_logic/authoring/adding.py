"""`add`: appending a block to a pipeline, with its inputs wired and all its args."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from spade_logic.authoring.block_types import BlockType, open_type, port_type, refusal, scratch
from spade_logic.authoring.fitting import Fits, Wire, obstacles, outputs_of
from spade_logic.checking.loading import load_pipeline
from spade_logic.checking.project import Project, Workspace
from spade_logic.checking.subject import PipelineSubject
from spade_logic.checking.verdict import judge
from spade_logic.codes.commands import Change, carried_out, pipeline_file
from spade_logic.codes.locking import locked
from spade_logic.codes.sharing import Links
from spade_logic.documents import uuids
from spade_logic.documents.edits import Rewrite, Splice
from spade_logic.documents.pipeline import Pipeline
from spade_logic.documents.reader import read_document
from spade_logic.documents.recognition import is_pipeline
from spade_logic.documents.scalars import kind_of
from spade_logic.documents.short_codes import recogniser, respell
from spade_logic.documents.source import Source
from spade_logic.documents.writer import Entries, Scalar, Writer
from spade_logic.rulebook import interface
from spade_logic.support.errors import InputError, Place, UsageError
from spade_logic.support.nearest import did_you_mean
from spade_logic.support.text import Edit, quote, to_json

_SOURCE = re.compile(r"(?s)(?:(?P<input>[^=]+)=)?(?P<block>[^.]*)(?:\.(?P<output>.+))?")
_MOST_NAMED = 10


def add(
    workspace: Workspace,
    path: str,
    type_name: str,
    sources: Sequence[str],
    args: Mapping[str, object],
    code: str | None,
) -> Change:
    """Append a block, or raise and write nothing. A source is `@code` or `INPUT=@code.OUTPUT`."""
    path = pipeline_file(path)
    if not os.path.isdir(os.path.dirname(path) or os.curdir):
        raise InputError("its folder does not exist", Place(path))
    project = workspace.project_of(path)
    target = open_type(project, type_name)
    source = Source.read_regular(path) if os.path.lexists(path) else Source(path, b"")
    document = read_document(source)
    start = Rewrite.of(source, _opening_blocks(source, document.root))
    before = load_pipeline(project, read_document(start.after) if start.changes else document)
    code = _checked_code(code, before) if code else free_code(type_name, before.pipeline.codes)
    wires = _wires(before, target, sources)
    values = _args(project, target, args)
    entries = block_entries(code, target, values, references(before, target, wires))
    rewrite = _appended(start, before.pipeline, entries)
    after = load_pipeline(project, read_document(rewrite.after), before.lockfile)
    _refuse_other_changes(before.pipeline, after.pipeline)
    notes = [f"Added {code} ({type_name})"]
    notes += [f"  {wire.source}.{wire.output} -> {wire.input}" for wire in wires]
    defaults = {arg: value for arg, value in values.items() if arg not in args}
    notes += [f"  defaults: {Writer(source).inline(defaults)[1:-1]}"] if defaults else []
    notes += _new_findings(before, after, code)
    plan = locked(after.pipeline, Links(), prune=False, renew=())
    return carried_out(plan._replace(pipeline=rewrite, notes=[*notes, *plan.notes]))


# ---- The new block. The editor writes one in the same way. ----


def skeleton(path: str) -> dict[str, Scalar]:
    name = os.path.splitext(os.path.basename(path))[0]
    return {"name": Scalar(name), "version": Scalar("1.0")}


def free_code(type_name: str, taken: Iterable[str]) -> str:
    return next(respell(["@" + type_name.rpartition(".")[2]], taken))[1]


def block_entries(
    code: str, target: BlockType, args: Entries, inputs: list[Scalar | Entries]
) -> Entries:
    entries: Entries = {
        "id": Scalar(code),
        "name": Scalar(target.name),
        "inputs": inputs,
        "args": args,
    }
    return {key: value for key, value in entries.items() if value}


def references(
    subject: PipelineSubject, target: BlockType, wires: Iterable[Wire]
) -> list[Scalar | Entries]:
    """A reference names its output if there are several, and its input if several would fit."""
    written: list[Scalar | Entries] = []
    for wire in wires:
        outputs = outputs_of(subject, wire.source)
        output = next(port for port in outputs if port.name == wire.output)
        explicit = {"block": Scalar(wire.source), "output": Scalar(wire.output)}
        if len(target.accepting(output)) > 1:
            written.append({**explicit, "as": Scalar(wire.input)})
        else:
            written.append(explicit if len(outputs) > 1 else explicit["block"])
    return written


def _checked_code(given: str, subject: PipelineSubject) -> str:
    code = "@" + given.removeprefix("@")
    if not recogniser()(code):
        raise UsageError(f"{quote(code)} is not a short code; try {next(respell([code], ()))[1]}")
    if any(code == name for _, name, _ in subject.pipeline.blocks):
        raise InputError(f"{subject.path} already has a block {code}")
    return code


def _args(project: Project, target: BlockType, given: Mapping[str, object]) -> dict[str, Scalar]:
    """The given args and the defaults of the rest, in manifest order."""
    for arg, value in given.items():
        if re.search("[\ud800-\udfff]", str(value)):  # What Python makes of undecodable bytes.
            raise UsageError(f"the value of {quote(arg)} is not valid UTF-8")
        if arg not in target.args:
            listed = f"its args are {', '.join(target.args) or 'none'}"
            advice = did_you_mean(arg, target.args) or f"; {listed}"
            is_input = f"; it is an input, so give --from {arg}=@code" * (arg in target.inputs)
            raise UsageError(f"{target.name} has no arg {quote(arg)}{is_input or advice}")
    values = {arg: each for arg in target.args if (each := target.facts(arg).default)}
    values |= {arg: _scalar(value, target.args[arg].type) for arg, value in given.items()}
    alone = scratch(project, block_entries("@new", target, values, []))
    for row in alone.model.matching(interface.STATE, {2: "null"}):
        if row[1] not in given:  # Another arg's value demands a null here.
            values[str(row[1])] = Scalar("null", "null")
    missing = [arg for arg in target.args if arg not in values]
    if missing:
        reason = f"{target.name} has no default for {', '.join(missing)}; give --arg NAME=VALUE"
        raise refusal(reason, (line for arg in missing for line in target.arg_lines(arg)))
    return {arg: values[arg] for arg in target.args}


def _scalar(value: object, port_type: str) -> Scalar:
    """Text for a string arg stays text, even if it reads as a number or as null."""
    if isinstance(value, str | os.PathLike):
        text = str(os.fspath(value))
        return Scalar(text, port_type if text else "string")
    return Scalar(to_json(value), "null" if value is None else port_type)


# ---- Wiring ----


def _wires(subject: PipelineSubject, target: BlockType, sources: Sequence[str]) -> list[Wire]:
    """A wire for each input, in manifest order."""
    blocks = [name for name in subject.names.at.values() if name[:1] != "#" and name != uuids.NIL]
    wanted = [_named_source(subject, target, each) for each in sources]
    if not wanted and target.inputs:
        wanted = [Wire(last) for last in blocks[-1:]]
    named = [each.source for each in wanted]
    fits = Fits(subject.project, subject, wanted, [target.name])
    chosen = {wire.input: wire for wire in fits.wires(target) if wire.chosen}
    unused = Counter(named) - Counter(wire.source for wire in chosen.values())
    if not unused and len(chosen) == len(target.inputs):
        return [chosen[name] for name in target.inputs]
    fitting = {row[1] for row in fits.model.rows(interface.MAY_WIRE)}
    misfits = [source for index, source in enumerate(named, 1) if index not in fitting]
    inputs = ", ".join(f"{name}: {port_type(port)}" for name, port in target.inputs.items())
    if misfits:
        reason = (
            f"{', '.join(misfits)} does not fit {target.name}, which takes {inputs or 'only args'}"
        )
    elif unused:
        reason = f"{target.name} has no input left for {', '.join(unused)}"
    else:
        reason = f"{target.name} needs a --from for each of its inputs: {', '.join(target.inputs)}"
    hints = [line for each in misfits for line in obstacles(subject, each, target)]
    raise refusal(reason, [*hints, *_candidates(subject, target, blocks)])


def _named_source(subject: PipelineSubject, target: BlockType, given: str) -> Wire:
    """The wire that one --from asks for, with "" for an output or input that it does not name."""
    parts = _SOURCE.fullmatch(given)
    written, output, name = parts.group("block", "output", "input") if parts else (given, "", "")
    key = "@" + written.removeprefix("@")
    with suppress(ValueError):
        key = uuids.canonical(written)
    block = subject.block("block", subject.lockfile.bindings.get(key, key))
    block = block or subject.block("block", key)
    if block is None:
        advice = did_you_mean(key, subject.names.at.values())
        raise InputError(f"{subject.path} has no block {key}{advice}")
    outputs = open_type(subject.project, block[2]).outputs
    if output and output not in outputs:
        raise InputError(
            f"{key} has no output {quote(output)}; it has {', '.join(outputs) or 'none'}"
        )
    if name and name not in target.inputs:
        listed = ", ".join(target.inputs) or "none"
        raise UsageError(f"{target.name} has no input {quote(name)}; it has {listed}")
    return Wire(subject.names.at[block[0]], output or "", name or "")


def _candidates(subject: PipelineSubject, target: BlockType, blocks: list[str]) -> list[str]:
    """For each input, the pipeline's blocks that could feed it, latest first."""
    rows = Fits(subject.project, subject, blocks, [target.name]).rows(interface.SUITS, target.name)
    lines = []
    for name in target.inputs:
        fitting = {source for source, _, _, fed in rows if fed == name}
        latest = [block for block in reversed(blocks) if block in fitting]
        more = f" and {len(latest) - _MOST_NAMED:,} more" * (len(latest) > _MOST_NAMED)
        lines.append(
            f"for input {name}, --from can name {', '.join(latest[:_MOST_NAMED])}{more}"
            if latest
            else f"no block here fits input {name}; see spade-logic blocks --before {target.name}"
        )
    return lines


# ---- The file ----


def _opening_blocks(source: Source, root: object) -> list[Edit]:
    """Edits that give the file a list under `blocks`. An empty one also gets a name."""
    if isinstance(root, dict) and isinstance(root.get("blocks"), list) and is_pipeline(root):
        return []
    text, writer = source.text, Writer(source)
    empty: Entries = {"blocks": []}
    if source.path.endswith(".json") and not text.strip():
        whole = {key: value.text for key, value in skeleton(source.path).items()}
        edits = [Edit(0, len(text), to_json({**whole, "blocks": []}, 2) + "\n")]
    elif kind_of(root) == "null":
        lines = writer.lines({**skeleton(source.path), **empty}, "")
        opening = source.line_end * (text[-1:] not in "\r\n")
        edits = [Edit(len(text), len(text), opening + "".join(s + source.line_end for s in lines))]
    elif not isinstance(root, dict) or not is_pipeline(root | {"blocks": root.get("blocks")}):
        raise InputError("this is no pipeline; name another file", Place(source.path))
    elif "blocks" not in root:
        edits = writer.adding(source.outline, empty)
    else:
        entry = kind_of(root["blocks"]) == "null" and source.outline.entry("blocks")
        edits = [writer.replacing(entry[1], "[]")] if entry else []
    return edits


def _appended(start: Rewrite, pipeline: Pipeline, entries: Entries) -> Rewrite:
    source = pipeline.source
    edits = Writer(source).appending("blocks", len(pipeline.root["blocks"]), entries)
    if not edits:
        raise source.error("cannot add to blocks that an alias or a merge brings in", ("blocks",))
    return start.then(Splice(edits))


def _refuse_other_changes(before: Pipeline, after: Pipeline) -> None:
    old, new = before.document.root, after.document.root
    if old != {**new, "blocks": new["blocks"][:-1]}:
        remedy = "write out any alias of the list of blocks, and end the file with a line break"
        raise before.source.error(
            f"adding a block would change another value; {remedy}", ("blocks",)
        )


def _new_findings(before: PipelineSubject, after: PipelineSubject, code: str) -> list[str]:
    """The findings that the new block causes, as lines to show. Raises if one stops `add`."""
    found = judge(after).hinted_findings
    if any(each.block != code for each in found):
        old = {(each.rule, each.readable) for each in judge(before).bare_findings}
        found = [each for each in found if (each.rule, each.readable) not in old]
    lines = []
    for each in found:
        lines.append(f"{each.level}[{each.rule}]: {each.readable}")
        lines += [f"  {hint}" for hint in each.hints]
    if any((each.rule, each.level) in after.model.rows(interface.STOPS_ADD) for each in found):
        raise refusal(f"{code} would not run, so it is not added", lines)
    return lines
