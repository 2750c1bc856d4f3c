"""Starting a model from another's checkpoint."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import _reckon as core
from reckon._estimator.calling import PathLike, path_text
from reckon._framework.variable_scope import library_initializer


class VocabInfo(NamedTuple):
    new_vocab: PathLike
    new_vocab_size: int
    num_oov_buckets: int
    old_vocab: PathLike
    old_vocab_size: int = -1
    backup_initializer: Any = None
    axis: int = 0

    def _to_library(self) -> core.VocabInfo:
        new = path_text(self.new_vocab), int(self.new_vocab_size), int(self.num_oov_buckets)
        backup: Any = library_initializer(self.backup_initializer)
        return core.VocabInfo(*new, path_text(self.old_vocab), int(self.old_vocab_size), backup, self.axis)


class WarmStartSettings(NamedTuple):
    ckpt_to_initialize_from: PathLike
    vars_to_warm_start: Any = ".*"
    var_name_to_vocab_info: Mapping[str, VocabInfo] | None = None
    var_name_to_prev_var_name: Mapping[str, str] | None = None

    def _to_library(self) -> core.WarmStartSettings:
        if not self.ckpt_to_initialize_from:
            raise ValueError("A warm start needs a checkpoint or a model folder as its ckpt_to_initialize_from.")
        chosen = self.vars_to_warm_start
        return core.WarmStartSettings(
            path_text(self.ckpt_to_initialize_from),
            chosen if isinstance(chosen, str | None) else [getattr(each, "_handle", each) for each in chosen],
            {name: info._to_library() for name, info in (self.var_name_to_vocab_info or {}).items()},
            dict(self.var_name_to_prev_var_name or {}),
        )


def as_warm_start_settings(given: WarmStartSettings | PathLike | None) -> WarmStartSettings | None:
    """An export's folder stands for its variables."""
    if given is None or isinstance(given, WarmStartSettings):
        return given
    exported = Path(path_text(given), "variables", "variables")
    return WarmStartSettings(exported if exported.with_suffix(".index").exists() else given)
