"""uvicorn's fast HTTP parser, with two gaps closed."""

import re

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 64 * 1024
_TOO_LARGE = f"The headers are over the limit of {MAX_HEAD_BYTES:,} bytes."
_UPGRADE = re.compile(rb"\r\nupgrade:", re.IGNORECASE)


class Connection(HttpToolsProtocol):
    _outside_body = 0

    def data_received(self, data: bytes | memoryview) -> None:
        data = bytes(data)
        if self.scope is None and _UPGRADE.search(data.partition(b"\r\n\r\n")[0]):
            return self._hand_over(data)
        self._outside_body += len(data)
        super().data_received(data)
        # The parser would keep headers of any size, before a key could be checked.
        if self._outside_body > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(_TOO_LARGE)

    def on_headers_complete(self) -> None:
        if self._outside_body > MAX_HEAD_BYTES:  # or the start of a body came with them
            size = len(self.url) + sum(len(name) + len(value) for name, value in self.headers)
            if size > MAX_HEAD_BYTES:
                raise ValueError(_TOO_LARGE)  # uvicorn answers a failed parse with 400
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._outside_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._outside_body = 0
        super().on_message_complete()

    def _hand_over(self, data: bytes) -> None:
        """Java's client offers HTTP/2 by default, and the fast parser then drops the body."""
        self.connections.discard(self)
        slower = H11Protocol(self.config, self.server_state, self.app_state, self.loop)
        self.transport.set_protocol(slower)
        slower.connection_made(self.transport)
        slower.data_received(data)
