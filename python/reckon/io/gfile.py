"""tf.io.gfile, for local files."""

import errno
import fnmatch
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from reckon._framework.namespace import namespace
from reckon._io.files import GFile, at, local_path, translated

__all__ = [
    "GFile",
    "copy",
    "exists",
    "get_registered_schemes",
    "glob",
    "isdir",
    "join",
    "listdir",
    "makedirs",
    "mkdir",
    "remove",
    "rename",
    "rmtree",
    "stat",
    "walk",
]


class FileStatistics(NamedTuple):
    length: int
    mtime_nsec: int
    is_directory: bool


def get_registered_schemes() -> list[str]:
    return ["", "file"]


def exists(path: Any) -> bool:
    with at(path) as file:
        return bool(os.fspath(path)) and file.exists()


def isdir(path: Any) -> bool:
    with at(path) as file:
        return bool(os.fspath(path)) and file.is_dir()


def stat(path: Any) -> FileStatistics:
    with at(path) as file:
        status = file.stat()
        return FileStatistics(status.st_size, status.st_mtime_ns, file.is_dir())


def join(path: Any, *paths: Any) -> str:
    return os.path.join(os.fsdecode(path), *map(os.fsdecode, paths))  # noqa: PTH118 (a Path would tidy the text)


def listdir(path: Any) -> list[str]:
    with at(path) as folder:
        return sorted(child.name for child in folder.iterdir())


def _matches(pattern: str) -> list[str]:
    """Unlike a shell's, a `*` matches a leading dot too."""
    if not any(character in pattern for character in "*?["):
        return [pattern] if exists(pattern) else []
    parent, name = os.path.split(pattern.rstrip("/"))
    folders = [folder for folder in (_matches(parent) if parent else ["."]) if isdir(folder)]
    return [join(folder, child) for folder in folders for child in fnmatch.filter(listdir(folder), name)]


def glob(pattern: Any) -> list[str]:
    patterns = [pattern] if isinstance(pattern, str | bytes | os.PathLike) else pattern
    return [match for each in patterns for match in _matches(local_path(each))]


def walk(
    top: Any, topdown: bool = True, onerror: Callable[[Exception], object] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    report = None if onerror is None else lambda error: onerror(translated(error, top))
    return os.walk(local_path(top), topdown, report, followlinks=True)


def mkdir(path: Any) -> None:
    with at(path) as folder:
        folder.mkdir(exist_ok=True)


def makedirs(path: Any) -> None:
    with at(path) as folder:
        folder.mkdir(parents=True, exist_ok=True)


def remove(path: Any) -> None:
    with at(path) as file:
        file.unlink()


def rmtree(path: Any) -> None:
    with at(path) as top:
        if top.is_dir() and not top.is_symlink():
            shutil.rmtree(local_path(path))  # As it was given, since Path("") is the current folder.
        else:
            top.unlink()


def _target(dst: Any, overwrite: bool) -> Path:
    target = Path(local_path(dst))
    if not overwrite and target.exists():
        raise FileExistsError(errno.EEXIST, "It exists already. To replace it, pass overwrite=True", target)
    return target


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    with at(src) as source:
        shutil.copyfile(source, _target(dst, overwrite))


def rename(src: Any, dst: Any, overwrite: bool = False) -> None:
    with at(src) as source:
        source.replace(_target(dst, overwrite))


namespace(__name__)
