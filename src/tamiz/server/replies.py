"""JSON replies, and the one shape of every error: that of Google's APIs."""

import json
import logging
import traceback
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from starlette.responses import Response

from tamiz.errors import TamizError

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}
_HEADERS = {401: {"WWW-Authenticate": 'Bearer realm="tamiz"'}, 429: {"Retry-After": "1"}}

log = logging.getLogger("tamiz.server")


class Problem(BaseModel):
    code: int
    message: str
    status: str
    details: list[dict[str, Any]]


class ErrorReply(BaseModel):
    error: Problem


class Refusal(TamizError):
    """A request that is answered with an error."""

    def __init__(self, code: int, message: str, *details: dict[str, Any]) -> None:
        super().__init__(message)
        self.code, self.details = code, details

    @classmethod
    def of(cls, error: TamizError) -> "Refusal":
        return error if isinstance(error, cls) else cls(400, str(error))

    def reply(self, headers: Mapping[str, str] | None = None) -> Response:
        problem = {
            "code": self.code,
            "message": str(self),
            "status": _STATUSES.get(self.code, "INVALID_ARGUMENT"),
            "details": self.details,
        }
        return json_reply({"error": problem}, self.code, headers or _HEADERS.get(self.code))


def as_json(value: Any) -> bytes:
    # Half an emoji, echoed, goes back as the JSON escape that it came in.
    return _encode(value).encode("utf-8", "backslashreplace")


def json_reply(value: Any, code: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(as_json(value), code, headers, "application/json")


def rows_reply(fields: dict[str, Any], name: str, rows: list[Any]) -> Response:
    """Encoded a row at a time: one call would hold every other thread up until it was done."""
    parts = as_json(fields)[:-1], as_json(name), b",".join(map(as_json, rows))
    return Response(b"%b,%b:[%b]}" % parts, media_type="application/json")


def fault_of(error: BaseException, place: str) -> str:
    """For the log. The error's own text is left out: it may quote a post."""
    return f"{type(error).__name__} in {place}\n{''.join(traceback.format_tb(error.__traceback__))}"
