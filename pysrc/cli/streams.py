"""Standard output and standard error, guarded so that a failed write does not abort a command."""

import errno
import os
from contextlib import suppress
from typing import IO, Any


class GuardedStream:
    """Wraps `stream`. A failed write is recorded in `write_errors`, and later output is discarded.

    The command can then still write its files. `stream` is None if its descriptor was closed.
    """

    def __init__(self, stream: IO[Any] | None, errors: list[OSError] | None = None) -> None:
        self._stream = stream
        self.write_errors = [] if errors is None else errors

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> GuardedStream:
        return GuardedStream(getattr(self._stream, "buffer", None), self.write_errors)

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def write(self, data: str | bytes) -> int:
        remaining = data
        while remaining and not self.write_errors:
            try:
                if self._stream is None:
                    raise OSError(errno.EBADF, os.strerror(errno.EBADF))
                remaining = remaining[self._stream.write(remaining) :]  # a raw write may be short
            except OSError as error:
                self._record_error(error)
        return len(data)

    def flush(self) -> None:
        try:
            if self._stream is not None:
                self._stream.flush()
        except OSError as error:
            self._record_error(error)

    def _record_error(self, error: OSError) -> None:
        self.write_errors.append(error)
        # Python flushes the stream at exit, and a second failure would make the exit status 120.
        with suppress(AttributeError, OSError), open(os.devnull, "wb") as null:  # noqa: PTH123
            os.dup2(null.fileno(), self.fileno())
