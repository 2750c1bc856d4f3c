"""Makes modules behave as TensorFlow's namespaces do.

A namespace is a module whose `__all__` lists TensorFlow's names, and whose last line is `namespace(__name__)`. Those
inside it load on first use. `reckon.X` and `reckon.compat.v1.X` are twins: each lends the other the names that it
lacks, so a v1 module exists only where v1 has more names or other meanings.
"""

import importlib
import importlib.machinery
import sys
from types import ModuleType
from typing import Any

V1 = "reckon.compat.v1"


class UnsupportedNameError(AttributeError):
    """A name that TensorFlow may have, and Reckon does not."""


def tf_name(dotted: str) -> str:
    return "tf" + dotted.removeprefix("reckon")


def twin_of(name: str) -> str:
    if name == V1 or name.startswith(V1 + "."):
        return "reckon" + name.removeprefix(V1)
    return V1 + name.removeprefix("reckon")


def load(name: str) -> ModuleType | None:
    """The module of that name, if there is a file for it."""
    if name in sys.modules:
        module = sys.modules[name]
        return module if module.__name__ == name else None
    parent = load(name.rpartition(".")[0])
    path = vars(parent).get("__path__") if parent else None
    if path is None or importlib.machinery.PathFinder.find_spec(name, path) is None:
        return None
    return importlib.import_module(name)


class Namespace(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__path__":
            return []  # So that `import reckon.keras.layers.X` gets as far as the alias finder.
        if name.startswith("_"):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        if (inner := load(f"{self.__name__}.{name}")) is not None:
            return inner
        if (twin := load(twin_of(self.__name__))) is not None:
            if name in vars(twin).get("__all__", ()):
                return getattr(twin, name)
            if (inner := load(f"{twin.__name__}.{name}")) is not None:
                return inner
        from reckon._framework.nearest import explain_missing

        # With `name` and `obj` set, Python would add a guess of its own.
        raise UnsupportedNameError(explain_missing(self.__name__, name), name=None, obj=None)


def namespace(name: str) -> None:
    module = sys.modules[name]
    module.__class__ = Namespace
    if "__all__" not in vars(module):
        # One that only gathers names from others offers all that it has gathered.
        gathered = {key: value for key, value in vars(module).items() if not isinstance(value, ModuleType)}
        own = [key for key in gathered if not key.startswith("_") and key not in ("namespace", "TYPE_CHECKING")]
        vars(module)["__all__"] = sorted(own)
