"""tf.flags: Abseil's flags, with a FLAGS that parses the command line when it is first read."""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from absl import flags as _absl
from absl.flags import *

from reckon._framework.namespace import namespace

__all__ = list(_absl.__all__)

_OLD_NAMES = {"flag_name": "name", "default_value": "default", "docstring": "help"}


class _SelfParsingFlags:
    def __getattribute__(self, name: str) -> Any:
        if name in _absl.FLAGS and not _absl.FLAGS.is_parsed():
            _absl.FLAGS(sys.argv, known_only=True)
        return getattr(_absl.FLAGS, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(_absl.FLAGS, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(_absl.FLAGS, name)

    def __getitem__(self, name: str) -> Any:
        return _absl.FLAGS[name]

    def __setitem__(self, name: str, flag: Any) -> None:
        _absl.FLAGS[name] = flag

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _absl.FLAGS(*args, **kwargs)

    def __iter__(self) -> Iterator[str]:
        return iter(_absl.FLAGS)

    def __len__(self) -> int:
        return len(_absl.FLAGS)

    def __dir__(self) -> list[str]:
        return dir(_absl.FLAGS)

    def __str__(self) -> str:
        return str(_absl.FLAGS)


def _with_old_names(define: Callable[..., Any]) -> Any:
    @functools.wraps(define)
    def call(*args: Any, **kwargs: Any) -> Any:
        return define(*args, **{_OLD_NAMES.get(key, key): value for key, value in kwargs.items()})

    return call


FLAGS: Any = _SelfParsingFlags()  # type: ignore[no-redef]
DEFINE_string = _with_old_names(_absl.DEFINE_string)
DEFINE_integer = _with_old_names(_absl.DEFINE_integer)
DEFINE_float = _with_old_names(_absl.DEFINE_float)
DEFINE_bool = DEFINE_boolean = _with_old_names(_absl.DEFINE_boolean)

# So that --help lists a flag under the script that defined it.
_absl.disclaim_key_flags()

namespace(__name__)
