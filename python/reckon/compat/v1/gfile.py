"""tf.gfile: tf.io.gfile under TF 1's names."""

from collections.abc import Iterator
from typing import Any

from reckon._framework.namespace import namespace
from reckon.io import gfile

__all__ = [
    "Copy",
    "DeleteRecursively",
    "Exists",
    "FastGFile",
    "GFile",
    "Glob",
    "IsDirectory",
    "ListDirectory",
    "MakeDirs",
    "MkDir",
    "Open",
    "Remove",
    "Rename",
    "Stat",
    "Walk",
]

FastGFile = GFile = Open = gfile.GFile


def Copy(oldpath: Any, newpath: Any, overwrite: bool = False) -> None:
    gfile.copy(oldpath, newpath, overwrite)


def DeleteRecursively(dirname: Any) -> None:
    gfile.rmtree(dirname)


def Exists(filename: Any) -> bool:
    return gfile.exists(filename)


def Glob(filename: Any) -> list[str]:
    return gfile.glob(filename)


def IsDirectory(dirname: Any) -> bool:
    return gfile.isdir(dirname)


def ListDirectory(dirname: Any) -> list[str]:
    return gfile.listdir(dirname)


def MakeDirs(dirname: Any) -> None:
    gfile.makedirs(dirname)


def MkDir(dirname: Any) -> None:
    gfile.mkdir(dirname)


def Remove(filename: Any) -> None:
    gfile.remove(filename)


def Rename(oldname: Any, newname: Any, overwrite: bool = False) -> None:
    gfile.rename(oldname, newname, overwrite)


def Stat(filename: Any) -> gfile.FileStatistics:
    return gfile.stat(filename)


def Walk(top: Any, in_order: bool = True) -> Iterator[tuple[str, list[str], list[str]]]:
    return gfile.walk(top, in_order)


namespace(__name__)
