"""Answers a malformed or untimely request with the protocol's error, where pygls stays silent."""

from json import JSONDecodeError
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

_Codes = types.ErrorCodes


class StrictProtocol(LanguageServerProtocol):
    _initialized = False

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Called for each JSON object. Returns None for a message that it has already refused."""
        method = data.get("method")
        if "jsonrpc" not in data or method is None or method == types.EXIT:
            return super().structure_message(data)
        refusal = self._refusal(method)
        if refusal is None:
            if self.get_message_type(str(method)) is None:
                data.setdefault("params", None)  # So that pygls gets as far as MethodNotFound.
            try:
                message = super().structure_message(data)
            except JsonRpcException:
                refusal = types.ResponseError(_Codes.InvalidParams, f"wrong params for {method}")
            else:
                self._initialized |= method == types.INITIALIZE
                return message
        if "id" in data:  # A notification gets no answer.
            self._refuse(data["id"], refusal)
        return None

    def handle_message(self, message: Any) -> None:
        if isinstance(message, dict | list | str | int | float):
            asked = message.get("id") if isinstance(message, dict) else None
            self._refuse(asked, types.ResponseError(_Codes.InvalidRequest, "not JSON-RPC 2.0"))
        elif message is not None:
            super().handle_message(message)

    def report_failure(self, error: Exception, source: Any) -> None:
        if isinstance(error, JSONDecodeError | UnicodeDecodeError):
            self._refuse(None, types.ResponseError(_Codes.ParseError, f"not JSON: {error}"))
        else:
            self._server.report_server_error(error, source)

    def notify_as_json(self, method: str, params: dict[str, Any]) -> None:
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def _refusal(self, method: object) -> types.ResponseError | None:
        if self._shutdown:
            return types.ResponseError(_Codes.InvalidRequest, "the server is shut down")
        if method != types.INITIALIZE and not self._initialized:
            return types.ResponseError(_Codes.ServerNotInitialized, "send initialize first")
        if method == types.INITIALIZE and self._initialized:
            return types.ResponseError(_Codes.InvalidRequest, "the server is already initialized")
        return None

    def _refuse(self, asked: object, error: types.ResponseError) -> None:
        answer = {"code": error.code, "message": error.message}
        self._send_data({"jsonrpc": self.VERSION, "id": asked, "error": answer})
