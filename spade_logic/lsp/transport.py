"""The client's bytes, and the pauses between them."""

import os
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

_PAUSE_SECONDS = 0.5


class Inbox:
    """A stream for pygls to read, which reports when the client has nothing more to say.

    Work that waits for `drained` skips every edit that a later one has replaced, with no debounce.
    `paused` is called again and again while the client stays silent.
    """

    def __init__(
        self, descriptor: int, drained: Callable[[], None], paused: Callable[[], None]
    ) -> None:
        self._drained, self._paused = drained, paused
        self._chunks: SimpleQueue[bytes] = SimpleQueue()
        self._unread = bytearray()
        self._open = True
        # A thread, since Windows cannot select() on a pipe.
        Thread(target=self._pump, args=(descriptor,), daemon=True).start()

    def readline(self) -> bytes:
        while self._open and b"\n" not in self._unread:
            if not self._unread and self._chunks.empty():
                self._drained()
            self._wait()
        return self.read(self._unread.find(b"\n") + 1)

    def read(self, n: int) -> bytes:
        while self._open and len(self._unread) < n:
            self._wait()
        data = bytes(self._unread[:n])
        del self._unread[:n]
        return data

    def _wait(self) -> None:
        try:
            chunk = self._chunks.get(timeout=_PAUSE_SECONDS)
        except Empty:
            self._paused()
        else:
            self._unread += chunk
            self._open = bool(chunk)

    def _pump(self, descriptor: int) -> None:
        with suppress(OSError):
            while chunk := os.read(descriptor, 1 << 16):
                self._chunks.put(chunk)
        self._chunks.put(b"")
