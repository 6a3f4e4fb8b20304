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

from spade_logic.checking.settings import Options
from spade_logic.lsp.completion import Completer, skeleton_for_blank
from spade_logic.lsp.diagnostics import Presenter
from spade_logic.lsp.navigation import Navigator, Refusal
from spade_logic.lsp.protocol import StrictProtocol
from spade_logic.lsp.session import Session
from spade_logic.support.resources import version

_HOVER_FORMATS = "hover.content_format"
_CODE_ACTIONS = "text_document.code_action.code_action_literal_support"
# Long enough to read the edits that queued up during a check, so that only the last is checked.
_DEBOUNCE_SECONDS = 0.005
# Not every editor reports changes on disk, so the server looks for them itself.
_POLL_SECONDS = 0.5
# Garbage collection stalls the server, so it waits for a pause unless objects pile up.
_MOST_NEW_OBJECTS_WHEN_IDLE, _MOST_NEW_OBJECTS = 10_000, 5_000_000
_log = logging.getLogger(__name__)


class Server:
    def __init__(self, options: Options) -> None:
        # The editor must send whole texts: pygls splits lines otherwise than the protocol does.
        self._peer = LanguageServer(
            "spade-logic", version(), types.TextDocumentSyncKind.Full, protocol_cls=StrictProtocol
        )
        self._protocol = cast(StrictProtocol, self._peer.protocol)
        self._session = Session(options)
        self._published: dict[str, object] = {}
        """The page and the check that each file's latest diagnostics came from."""
        self._timer: asyncio.TimerHandle | None = None
        self._follow_the_editor()
        self._answer_requests()

    def serve(self) -> int:
        """Serve until `exit` ends the process. Returns 1 if the editor goes away before that."""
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
            session.versioned_edits = self._client_has("workspace.workspace_edit.document_changes")
            if not self._client_has(_CODE_ACTIONS):
                # The protocol allows listing the kinds of code action only to such a client.
                del peer.protocol.fm.feature_options[types.TEXT_DOCUMENT_CODE_ACTION]

        @peer.feature(types.TEXT_DOCUMENT_DID_OPEN)
        def on_open(params: types.DidOpenTextDocumentParams) -> None:
            document = params.text_document
            session.put(document.uri, document.text, document.version)
            self._schedule(_DEBOUNCE_SECONDS, _MOST_NEW_OBJECTS)

        @peer.feature(types.TEXT_DOCUMENT_DID_CHANGE)
        def on_change(params: types.DidChangeTextDocumentParams) -> None:
            document = params.text_document
            for change in params.content_changes[-1:]:
                session.put(document.uri, change.text, document.version)
                self._schedule(_DEBOUNCE_SECONDS, _MOST_NEW_OBJECTS)

        @peer.feature(types.TEXT_DOCUMENT_DID_CLOSE)
        def on_close(params: types.DidCloseTextDocumentParams) -> None:
            session.close(params.text_document.uri)
            self._publish(params.text_document.uri)

        @peer.feature(types.SHUTDOWN)
        def on_shutdown(_: None) -> None:
            session.pages.clear()

    def _answer_requests(self) -> None:
        peer, session = self._peer, self._session
        triggers = types.CompletionOptions(trigger_characters=[*'@." '])
        quick_fix = types.CodeActionKind.QuickFix

        def takes_markdown(formats: str) -> bool:
            return types.MarkupKind.Markdown in self._client_has(f"text_document.{formats}")

        def at_cursor(method: str, answer: Callable[[Navigator, Any], object]) -> None:
            """Register a request about a position. Outside an open pipeline, the answer is null."""

            @peer.feature(method)
            def handle(params: Any) -> object:
                checked = session.checked(params.text_document.uri)
                return checked and answer(Navigator(checked, params.position), params)

        at_cursor(types.TEXT_DOCUMENT_HOVER, lambda at, _: at.hover(takes_markdown(_HOVER_FORMATS)))
        at_cursor(types.TEXT_DOCUMENT_PREPARE_RENAME, lambda at, _: at.prepare_rename())
        at_cursor(
            types.TEXT_DOCUMENT_RENAME, lambda at, params: at.rename(session, params.new_name)
        )
        at_cursor(types.TEXT_DOCUMENT_DEFINITION, lambda at, _: at.locations(references=False))
        at_cursor(
            types.TEXT_DOCUMENT_REFERENCES,
            lambda at, params: at.locations(ids=params.context.include_declaration),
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
            return checked and list(Presenter(session, checked).quick_fixes(params.range))

    def _schedule(self, seconds: float, most_new_objects: int) -> None:
        """Refresh after a delay, in place of any refresh that is still waiting."""
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(
            seconds, self._refresh, most_new_objects
        )

    def _refresh(self, most_new_objects: int) -> None:
        """Bring the diagnostics of all open files up to date, starting with the one last edited."""
        self._session.forget_stale_projects()
        for uri in list(reversed(self._session.pages)):
            try:
                self._publish(uri)
            except Exception:
                # One file must not end the session, nor fail anew at every poll.
                _log.exception("cannot check %s", uri)
                self._session.close(uri)
        if gc.get_count()[0] > most_new_objects:
            gc.collect()
        self._schedule(_POLL_SECONDS, _MOST_NEW_OBJECTS_WHEN_IDLE)

    def _publish(self, uri: str) -> None:
        """Send a file's diagnostics if they may have changed. A closed file has none."""
        page = self._session.pages.get(uri)
        checked = page and (self._session.checked(uri) or self._session.checked_manifest(page))
        if self._published.get(uri) == (page, checked):
            return
        self._published[uri] = page, checked
        found = Presenter(self._session, checked).diagnostics() if checked else []
        params = {"uri": uri, "diagnostics": found, **({"version": page.version} if page else {})}
        self._protocol.notify_as_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """A log filter that drops the traceback of a refused rename, which is an ordinary answer."""
    return not (record.exc_info and isinstance(record.exc_info[1], Refusal))
