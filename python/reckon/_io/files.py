"""Local files, with TensorFlow's exceptions."""

import errno
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Self

from reckon import errors
from reckon._framework.refusal import refuse

_ERRORS = {
    errno.ENOENT: errors.NotFoundError,
    errno.EEXIST: errors.AlreadyExistsError,
    errno.EACCES: errors.PermissionDeniedError,
    errno.EPERM: errors.PermissionDeniedError,
    errno.EROFS: errors.PermissionDeniedError,
    errno.EISDIR: errors.FailedPreconditionError,
    errno.ENOTDIR: errors.FailedPreconditionError,
    errno.ENOTEMPTY: errors.FailedPreconditionError,
    errno.ENOSPC: errors.ResourceExhaustedError,
}


def local_path(path: Any) -> str:
    name = os.fsdecode(path).removeprefix("file://")
    if scheme := re.match(r"\w+://", name):
        refuse(f"A path that starts with {scheme[0]}, as {name} does,", "Copy the files here, or mount their folder.")
    return name


def translated(error: OSError, path: object) -> errors.OpError:
    return _ERRORS.get(error.errno or 0, errors.UnknownError)(
        message=f"{error.filename or path}: {error.strerror or error}."
    )


@contextmanager
def at(path: Any) -> Iterator[Path]:
    """For working on a file: what the system refuses is raised as one of tf.errors."""
    try:
        yield Path(local_path(path))
    except OSError as error:
        raise translated(error, path) from None


class GFile:
    """Opened at its first use. Text is UTF-8, line ends are left as they are, and positions count bytes."""

    _opened: IO[bytes] | None = None

    def __init__(self, name: Any, mode: str = "r") -> None:
        self._access = mode.replace("b", "").replace("t", "")
        if self._access not in ("r", "w", "a", "r+", "w+", "a+"):
            raise errors.InvalidArgumentError(message=f'{mode!r} is no mode. Use "r", "w" or "a", with "+" or "b".')
        self.name, self.mode = local_path(name), mode

    @property
    def _file(self) -> IO[bytes]:
        if self._opened is None:
            with at(self.name) as path:
                self._opened = path.open(self._access + "b")
        return self._opened

    def _call(self, method: str, *arguments: object) -> Any:
        try:
            result = getattr(self._file, method)(*arguments)
        except io.UnsupportedOperation:
            raise errors.PermissionDeniedError(
                message=f"{self.name} has the mode {self.mode!r}, and cannot {method}."
            ) from None
        except OSError as error:
            raise translated(error, self.name) from None
        return result

    def _decoded(self, content: bytes) -> Any:
        return content if "b" in self.mode else content.decode()

    def read(self, n: int = -1) -> Any:
        content = self._call("read", n)
        # Text does not end inside a character.
        while "b" not in self.mode and n > 0 and b"\x80" <= self._call("peek", 1)[:1] < b"\xc0":
            content += self._call("read", 1)
        return self._decoded(content)

    def readline(self) -> Any:
        """As in TensorFlow, without carriage returns."""
        return self._decoded(self._call("readline").replace(b"\r", b""))

    def readlines(self) -> list[Any]:
        return list(self)

    def write(self, file_content: Any) -> None:
        self._call("write", file_content.encode() if isinstance(file_content, str) else file_content)

    def seek(self, offset: int | None = None, whence: int = 0, position: int | None = None) -> None:
        self._call("seek", position if offset is None else offset, whence)

    def tell(self) -> int:
        return int(self._call("tell"))

    def size(self) -> int:
        self.flush()
        with at(self.name) as path:
            return path.stat().st_size

    def seekable(self) -> bool:
        return True

    def flush(self) -> None:
        if self._opened is not None:
            self._call("flush")

    def close(self) -> None:
        try:
            if self._opened is not None:
                self._call("close")
        finally:
            self._opened = None

    __del__ = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    next = __next__
