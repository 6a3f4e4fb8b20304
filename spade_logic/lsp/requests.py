"""The answers to the editor's requests, in the forms that it says it understands."""

from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from spade_logic.lsp import navigation
from spade_logic.lsp.completion import Completer, skeleton_for_blank
from spade_logic.lsp.diagnostics import quick_fixes
from spade_logic.lsp.hover import hover
from spade_logic.lsp.pages import workspace_edit
from spade_logic.lsp.session import Checked, Session

Answer = Callable[[Checked, Any], object]


def capability(server: LanguageServer, dotted_name: str) -> Any:
    """What the client says of itself, or None where it says nothing."""
    found: Any = server.client_capabilities
    for name in dotted_name.split("."):
        found = found and getattr(found, name)
    return found


def takes_code_actions(server: LanguageServer) -> bool:
    """Other clients expect commands, which this server has none of."""
    return bool(capability(server, "text_document.code_action.code_action_literal_support"))


def answer_requests(server: LanguageServer, session: Session) -> None:
    def answers(method: str, options: object = None) -> Callable[[Answer], None]:
        """Register a handler. For a file that is no open pipeline, the answer is null."""

        def register(answer: Answer) -> None:
            @server.feature(method, options)
            def handle(params: Any) -> object:
                checked = session.checked(params.text_document.uri)
                return checked and answer(checked, params)

        return register

    def takes_markdown(formats: str) -> bool:
        return types.MarkupKind.Markdown in (capability(server, f"text_document.{formats}") or ())

    def takes_versions() -> bool:
        return bool(capability(server, "workspace.workspace_edit.document_changes"))

    triggers = types.CompletionOptions(trigger_characters=[*'@." '])

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)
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

    @answers(types.TEXT_DOCUMENT_HOVER)
    def on_hover(checked: Checked, params: types.HoverParams) -> object:
        markdown = takes_markdown("hover.content_format")
        return hover(checked, checked.page.offset(params.position), markdown)

    @answers(types.TEXT_DOCUMENT_DEFINITION)
    def on_definition(checked: Checked, params: types.DefinitionParams) -> object:
        return navigation.locations(checked, checked.page.offset(params.position), references=False)

    @answers(types.TEXT_DOCUMENT_REFERENCES)
    def on_references(checked: Checked, params: types.ReferenceParams) -> object:
        offset = checked.page.offset(params.position)
        return navigation.locations(checked, offset, ids=params.context.include_declaration)

    @answers(types.TEXT_DOCUMENT_PREPARE_RENAME)
    def on_prepare_rename(checked: Checked, params: types.PrepareRenameParams) -> object:
        return navigation.prepare_rename(checked, checked.page.offset(params.position))

    @answers(types.TEXT_DOCUMENT_RENAME)
    def on_rename(checked: Checked, params: types.RenameParams) -> object:
        offset = checked.page.offset(params.position)
        changes = navigation.rename(session, checked, offset, params.new_name)
        return workspace_edit(changes, takes_versions())

    quick_fix = types.CodeActionKind.QuickFix

    @answers(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([quick_fix]))
    def on_code_action(checked: Checked, params: types.CodeActionParams) -> object:
        unwanted = params.context.only and quick_fix not in params.context.only
        if unwanted or not takes_code_actions(server):
            return []
        return list(quick_fixes(session, checked, params.range, takes_versions()))
