"""The language server: following the editor's files, publishing diagnostics, answering requests."""

import asyncio
import gc
import logging
import sys
from collections.abc import Callable
from threading import Event
from typing import Any, cast

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.io_ import StdinAsyncReader, StdoutWriter, run_async
from pygls.lsp.server import LanguageServer

from spade_logic.checking.settings import FILE_NAME, Options
from spade_logic.documents.lockfile import SUFFIX
from spade_logic.lsp import navigation
from spade_logic.lsp.completion import Completer, skeleton_for_blank
from spade_logic.lsp.diagnostics import Presenter, quick_fixes
from spade_logic.lsp.pages import workspace_edit
from spade_logic.lsp.protocol import StrictProtocol
from spade_logic.lsp.session import Checked, Session
from spade_logic.support.resources import version

_WATCHED = ("**/*.yaml", "**/*.dl", f"**/{FILE_NAME}", "**/registry.db")
_CODE_ACTIONS = "text_document.code_action.code_action_literal_support"
_VERSIONED_EDITS = "workspace.workspace_edit.document_changes"
# Long enough to read the edits that queued up during a check, so that only the last is checked.
_DEBOUNCE_SECONDS = 0.005
_POLL_SECONDS = 0.5
# Garbage collection stalls the server, so it waits for a pause unless objects pile up.
_MOST_NEW_OBJECTS_WHEN_IDLE, _MOST_NEW_OBJECTS = 10_000, 5_000_000
_log = logging.getLogger(__name__)


class Server:
    def __init__(self, options: Options) -> None:
        # Whole texts, since pygls would apply partial ones by lines that are not the protocol's.
        self._peer = LanguageServer(
            "spade-logic", version(), types.TextDocumentSyncKind.Full, protocol_cls=StrictProtocol
        )
        self._protocol = cast(StrictProtocol, self._peer.protocol)
        self._session = Session(options)
        self._published: dict[str, object] = {}
        """The verdict or failure that each file's diagnostics came from."""
        self._due: dict[str, None] = {}
        """The files whose diagnostics may have changed."""
        self._timer: asyncio.TimerHandle | None = None
        self._follow_the_editor()
        self._answer_requests()

    def serve(self) -> int:
        """The protocol's exit notification ends the process; losing the client is a failure."""
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
        gc.disable()
        gc.freeze()  # No later collection scans the objects of start-up.
        output, sys.stdout = sys.stdout, sys.stderr  # pygls closes the stream that it is given.
        protocol = self._protocol
        protocol.set_writer(StdoutWriter(output.buffer))
        reader = StdinAsyncReader(sys.stdin.buffer, self._peer.thread_pool)
        asyncio.run(run_async(Event(), reader, protocol, error_handler=protocol.report_failure))
        return 1

    def _client_has(self, capability: str) -> Any:
        return get_capability(self._peer.client_capabilities, capability, ())

    def _follow_the_editor(self) -> None:
        peer, session = self._peer, self._session

        @peer.feature(types.INITIALIZE)
        def on_initialize(_: types.InitializeParams) -> None:
            session.encoding = types.PositionEncodingKind(peer.workspace.position_encoding).value
            if not self._client_has(_CODE_ACTIONS):
                # Only a client that takes them may be told of their kinds.
                del peer.protocol.fm.feature_options[types.TEXT_DOCUMENT_CODE_ACTION]

        @peer.feature(types.INITIALIZED)
        def on_initialized(_: types.InitializedParams) -> None:
            if self._client_has("workspace.did_change_watched_files.dynamic_registration"):
                watchers = [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
                method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
                options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
                registration = types.Registration(method, method, options)
                peer.client_register_capability(types.RegistrationParams([registration]))

        @peer.feature(types.TEXT_DOCUMENT_DID_OPEN)
        def on_open(params: types.DidOpenTextDocumentParams) -> None:
            document = params.text_document
            session.put(document.uri, document.text, document.version)
            self._changed(document.uri)

        @peer.feature(types.TEXT_DOCUMENT_DID_CHANGE)
        def on_change(params: types.DidChangeTextDocumentParams) -> None:
            document = params.text_document
            for change in params.content_changes[-1:]:
                session.put(document.uri, change.text, document.version)
                self._changed(document.uri)

        @peer.feature(types.TEXT_DOCUMENT_DID_CLOSE)
        def on_close(params: types.DidCloseTextDocumentParams) -> None:
            session.close(params.text_document.uri)
            self._changed(params.text_document.uri)

        @peer.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
        def on_file_events(_: types.DidChangeWatchedFilesParams) -> None:
            self._schedule(_DEBOUNCE_SECONDS, self._poll)

        @peer.feature(types.SHUTDOWN)
        def on_shutdown(_: None) -> None:
            session.pages.clear()
            self._due.clear()

    def _answer_requests(self) -> None:
        peer, session = self._peer, self._session
        triggers = types.CompletionOptions(trigger_characters=[*'@." '])
        quick_fix = types.CodeActionKind.QuickFix

        def takes_markdown(formats: str) -> bool:
            return types.MarkupKind.Markdown in self._client_has(f"text_document.{formats}")

        def at_cursor(method: str, answer: Callable[[Checked, int, Any], object]) -> None:
            """Register a request about a position. Outside an open pipeline, the answer is null."""

            @peer.feature(method)
            def handle(params: Any) -> object:
                checked = session.checked(params.text_document.uri)
                return checked and answer(checked, checked.page.offset(params.position), params)

        def on_hover(checked: Checked, offset: int, _: types.HoverParams) -> object:
            return navigation.hover(checked, offset, takes_markdown("hover.content_format"))

        def on_rename(checked: Checked, offset: int, params: types.RenameParams) -> object:
            changes = navigation.rename(session, checked, offset, params.new_name)
            return workspace_edit(changes, bool(self._client_has(_VERSIONED_EDITS)))

        at_cursor(types.TEXT_DOCUMENT_HOVER, on_hover)
        at_cursor(types.TEXT_DOCUMENT_RENAME, on_rename)
        at_cursor(
            types.TEXT_DOCUMENT_PREPARE_RENAME,
            lambda checked, offset, _: navigation.prepare_rename(checked, offset),
        )
        at_cursor(
            types.TEXT_DOCUMENT_DEFINITION,
            lambda checked, offset, _: navigation.locations(checked, offset, references=False),
        )
        at_cursor(
            types.TEXT_DOCUMENT_REFERENCES,
            lambda checked, offset, params: navigation.locations(
                checked, offset, ids=params.context.include_declaration
            ),
        )

        @peer.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)
        def on_completion(params: types.CompletionParams) -> object:
            page = session.pages.get(params.text_document.uri)
            if page is None:
                return None
            offset = page.offset(params.position)
            if skeleton := skeleton_for_blank(page, offset):
                return types.CompletionList(is_incomplete=False, items=[skeleton])
            markdown = takes_markdown("completion.completion_item.documentation_format")
            checked = session.checked(page.uri)
            return checked and Completer(page, checked.project, offset, markdown).completions()

        @peer.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([quick_fix]))
        def on_code_action(params: types.CodeActionParams) -> object:
            checked = session.checked(params.text_document.uri)
            unwanted = params.context.only and quick_fix not in params.context.only
            # A client without this capability expects commands, and this server has none.
            if unwanted or not self._client_has(_CODE_ACTIONS):
                return checked and []
            versioned = bool(self._client_has(_VERSIONED_EDITS))
            return checked and list(quick_fixes(session, checked, params.range, versioned))

    def _changed(self, uri: str) -> None:
        self._published.pop(uri, None)
        self._due[uri] = None
        if uri.endswith(SUFFIX) or "/blocks/" in uri:  # Other files depend on these.
            self._due.update(dict.fromkeys(self._session.pages))
        self._schedule(_DEBOUNCE_SECONDS, lambda: self._publish_due(_MOST_NEW_OBJECTS))

    def _schedule(self, seconds: float, job: Callable[[], None]) -> None:
        """Run this job after a delay, in place of any job that is still waiting."""
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, job)

    def _poll(self) -> None:
        """Notice changes to manifests, rules and settings, as not every editor reports them."""
        self._session.forget_stale()
        self._due.update(dict.fromkeys(self._session.pages))
        self._publish_due(_MOST_NEW_OBJECTS_WHEN_IDLE)

    def _publish_due(self, most_new_objects: int) -> None:
        due, self._due = self._due, {}
        for uri in due:
            try:
                self._publish(uri)
            except Exception:
                # One file must not end the session, nor fail anew at every poll.
                _log.exception("cannot check %s", uri)
                self._session.close(uri)
        if gc.get_count()[0] > most_new_objects:
            gc.collect()
        self._schedule(_POLL_SECONDS, self._poll)

    def _publish(self, uri: str) -> None:
        page = self._session.pages.get(uri)
        checked = self._session.checked(uri) or self._session.checked_manifest(uri)
        result = checked and (checked.verdict if checked.project else checked.verdict.failure)
        if uri in self._published and self._published[uri] is result:
            return
        if page:
            self._published[uri] = result
        found = Presenter(self._session, checked).diagnostics() if checked else []
        params = {"uri": uri, "diagnostics": found, **({"version": page.version} if page else {})}
        self._protocol.notify_as_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """A refused rename is an answer, and pygls would log its traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], navigation.Refusal))
