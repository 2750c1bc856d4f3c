"""tf.logging."""

import sys
from collections import Counter
from logging import DEBUG, ERROR, FATAL, INFO, WARN

from reckon._framework.log import logger
from reckon._framework.namespace import namespace

__all__ = [
    "DEBUG",
    "ERROR",
    "FATAL",
    "INFO",
    "WARN",
    "debug",
    "error",
    "fatal",
    "flush",
    "get_verbosity",
    "info",
    "log",
    "log_every_n",
    "log_first_n",
    "log_if",
    "set_verbosity",
    "vlog",
    "warn",
    "warning",
]

debug, info, error, fatal = logger.debug, logger.info, logger.error, logger.critical
warn = warning = logger.warning
log = vlog = logger.log

_calls: Counter[tuple[str, int]] = Counter()


def set_verbosity(v: int | str) -> None:
    logger.setLevel(v)


def get_verbosity() -> int:
    return logger.getEffectiveLevel()


def flush() -> None:
    for handler in logger.handlers:
        handler.flush()


def log_if(level: int, msg: object, condition: object, *args: object) -> None:
    if condition:
        logger.log(level, msg, *args, stacklevel=2)


def _earlier_calls() -> int:
    """Of the caller, from the line that calls it now."""
    frame = sys._getframe(2)
    line = frame.f_code.co_filename, frame.f_lineno
    _calls[line] += 1
    return _calls[line] - 1


def log_every_n(level: int, msg: object, n: int, *args: object) -> None:
    if _earlier_calls() % n == 0:
        logger.log(level, msg, *args, stacklevel=2)


def log_first_n(level: int, msg: object, n: int, *args: object) -> None:
    if _earlier_calls() < n:
        logger.log(level, msg, *args, stacklevel=2)


namespace(__name__)
