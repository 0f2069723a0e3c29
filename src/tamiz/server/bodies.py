"""Reading a request's body, within limits, and routes that take JSON."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import Response

from tamiz.server.replies import Refusal, json_reply


async def read_body(
    request: Request, write: Callable[[bytes], object], *, most: int, seconds: float
) -> None:
    # A declared length is refused before a byte is read; a chunked body, as it arrives.
    declared, size, more = int(request.headers.get("content-length", 0)), 0, True
    try:
        async with asyncio.timeout(seconds):
            while more and max(declared, size) <= most:
                message = await request.receive()
                if message["type"] != "http.request":
                    raise Refusal(400, "The connection closed before the body had arrived.")
                write(chunk := message.get("body", b""))
                size, more = size + len(chunk), message.get("more_body", False)
    except TimeoutError:
        raise Refusal(408, f"The body did not arrive within {seconds:g} seconds.") from None
    if max(declared, size) > most:
        raise Refusal(413, f"The body is over the limit of {most:,} bytes. Send less at a time.")


class JsonRoute(APIRoute):
    """For `async def endpoint(body: Schema)`: the annotations document it as FastAPI's do.

    It skips FastAPI's dependency solver and its check of the reply, which cost more than scoring
    a post in `fast`, and takes JSON under any content type.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        schema = get_type_hints(self.endpoint)["body"]

        async def handle(request: Request) -> Response:
            limits, content = request.app.state.limits, bytearray()
            await read_body(
                request, content.extend, most=limits.body_bytes, seconds=limits.transfer_seconds
            )
            reply = await self.endpoint(_validated(schema, self.parse(content)))
            return reply if isinstance(reply, Response) else json_reply(reply)

        return handle

    def parse(self, content: bytearray) -> Any:
        try:
            return json.loads(content)
        except (ValueError, RecursionError) as error:
            raise Refusal(400, f"The body is not JSON in UTF-8: {error}.") from None


def _validated(schema: type[BaseModel], value: Any) -> BaseModel:
    if not isinstance(value, dict):
        raise Refusal(400, "The body is not a JSON object. See /docs for its fields.")
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False, include_url=False)[0]) from None


def invalid(found: Any) -> Refusal:
    """One of Pydantic's errors, without the value, which may be a post."""
    return Refusal(400, f"{'.'.join(map(str, found['loc']))[:200]}: {found['msg']}.")
