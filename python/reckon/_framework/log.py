"""The one logger, which the library's messages go through too."""

import logging
import sys

import _reckon as core

# What Reckon decided for the user, or was told to log. It shows unless the verbosity is set to WARN or above.
NOTICE = 25

_LEVELS = {
    core.Severity.INFO: logging.INFO,
    core.Severity.NOTICE: NOTICE,
    core.Severity.WARNING: logging.WARNING,
    core.Severity.ERROR: logging.ERROR,
}
_CONSOLE_HANDLERS = ("StreamHandler", "ABSLHandler")


class _Fallback(logging.Handler):
    """Writes to standard error, unless the program has a handler of its own that will."""

    def emit(self, record: logging.LogRecord) -> None:
        if logger.propagate and any(type(each).__name__ in _CONSOLE_HANDLERS for each in logging.root.handlers):
            return
        label = "note" if record.levelno == NOTICE else record.levelname.lower()
        print(f"{label}: {self.format(record)}", file=sys.stderr, flush=True)


# Scripts ask for it by TensorFlow's name.
logger = logging.getLogger("tensorflow")
logger.addHandler(_Fallback())
if logger.level == logging.NOTSET:
    logger.setLevel(NOTICE)
if logging.getLevelName(NOTICE) == f"Level {NOTICE}":
    logging.addLevelName(NOTICE, "NOTE")
core.divert_log(lambda severity, message: logger.log(_LEVELS[severity], "%s", message))


def get_logger() -> logging.Logger:
    return logger
