"""Lets `import` follow attributes, so that it finds a namespace under each of its names."""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


class Aliases(MetaPathFinder, Loader):
    """Imports `root.a.b` as `target.a.b`."""

    def __init__(self, root: str, target: str) -> None:
        self._root, self._target = root, target

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        root, *parts = fullname.split(".")
        if root != self._root:
            return None
        found: object = importlib.import_module(self._target)
        for part in parts:
            try:
                found = getattr(found, part)
            except AttributeError as error:
                # Without a `name`, so that `from a import b` shows it too.
                raise ModuleNotFoundError(str(error)) from None
        return ModuleSpec(fullname, self, loader_state=found) if isinstance(found, ModuleType) else None

    def exec_module(self, module: ModuleType) -> None:
        # The import system hands out whatever is left under the name.
        assert module.__spec__ is not None
        sys.modules[module.__name__] = module.__spec__.loader_state
