"""The server's life: following the editor's files, and publishing their diagnostics."""

import gc
import logging
import sys
from threading import Event
from typing import cast

from lsprotocol import types
from pygls.io_ import StdoutWriter, run
from pygls.lsp.server import LanguageServer

from spade_logic.checking.settings import FILE_NAME, Options
from spade_logic.documents.lockfile import SUFFIX
from spade_logic.lsp.diagnostics import Presenter
from spade_logic.lsp.navigation import Refusal
from spade_logic.lsp.protocol import Inbox, StrictProtocol
from spade_logic.lsp.requests import answer_requests, capability, takes_code_actions
from spade_logic.lsp.session import Session
from spade_logic.support.resources import version

_WATCHED = ("**/*.yaml", "**/*.dl", f"**/{FILE_NAME}", "**/registry.db")
_ROUNDS_BETWEEN_COLLECTIONS = 50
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
        self._uncollected_rounds = 0
        self._follow_the_editor()
        answer_requests(self._peer, self._session)

    def serve(self) -> int:
        """The protocol's exit notification ends the process; losing the client is a failure."""
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
        # Start-up's objects are never scanned again, and the rest only between edits.
        gc.disable()
        gc.freeze()
        output, sys.stdout = sys.stdout, sys.stderr  # pygls closes the stream that it is given.
        self._protocol.set_writer(StdoutWriter(output.buffer))
        inbox = Inbox(sys.stdin.fileno(), self._drained, self._paused)
        run(Event(), inbox, self._protocol, error_handler=self._protocol.report_failure)
        return 1

    def _follow_the_editor(self) -> None:
        peer, session = self._peer, self._session

        @peer.feature(types.INITIALIZE)
        def on_initialize(_: types.InitializeParams) -> None:
            session.encoding = types.PositionEncodingKind(peer.workspace.position_encoding).value
            if not takes_code_actions(peer):
                # Only a client that takes them may be told of their kinds.
                del peer.protocol.fm.feature_options[types.TEXT_DOCUMENT_CODE_ACTION]

        @peer.feature(types.INITIALIZED)
        def on_initialized(_: types.InitializedParams) -> None:
            self._ask_for_file_events()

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
            uri = params.text_document.uri
            session.close(uri)
            self._changed(uri)

        @peer.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
        def on_file_events(_: types.DidChangeWatchedFilesParams) -> None:
            self._look_for_changes()

        @peer.feature(types.SHUTDOWN)
        def on_shutdown(_: None) -> None:
            session.pages.clear()
            self._due.clear()

    def _ask_for_file_events(self) -> None:
        if capability(self._peer, "workspace.did_change_watched_files.dynamic_registration"):
            watchers = [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = types.Registration(method, method, options)
            self._peer.client_register_capability(types.RegistrationParams([registration]))

    def _changed(self, uri: str) -> None:
        self._published.pop(uri, None)
        self._due[uri] = None
        if uri.endswith(SUFFIX) or "/blocks/" in uri:  # Other files depend on these.
            self._due.update(dict.fromkeys(self._session.pages))

    def _look_for_changes(self) -> None:
        self._session.projects.forget_stale()
        self._due.update(dict.fromkeys(self._session.pages))

    def _drained(self) -> None:
        self._publish_due()
        self._uncollected_rounds += 1
        if self._uncollected_rounds >= _ROUNDS_BETWEEN_COLLECTIONS:
            self._collect()

    def _paused(self) -> None:
        self._look_for_changes()
        if self._publish_due() or self._uncollected_rounds:
            self._collect()

    def _collect(self) -> None:
        self._uncollected_rounds = 0
        gc.collect()

    def _publish_due(self) -> bool:
        """Publish the diagnostics of the files that changed. Returns whether any were new."""
        due, self._due = self._due, {}
        published = False
        for uri in due:
            try:
                published |= self._publish(uri)
            except BrokenPipeError:
                raise
            except Exception:
                # One file must not end the session, nor fail anew at every pause.
                _log.exception("cannot check %s", uri)
                self._session.close(uri)
        return published

    def _publish(self, uri: str) -> bool:
        page = self._session.pages.get(uri)
        checked = self._session.checked(uri) or self._session.checked_manifest(uri)
        result = checked and (checked.verdict if checked.project else checked.verdict.failure)
        if uri in self._published and self._published[uri] is result:
            return False
        if page:
            self._published[uri] = result
        found = Presenter(self._session, checked).diagnostics() if checked else []
        params = {"uri": uri, "diagnostics": found, **({"version": page.version} if page else {})}
        self._protocol.notify_as_json(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        return True


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """A refused rename is an answer, and pygls would log its traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], Refusal))
