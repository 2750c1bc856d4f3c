"""Says that a name is not supported, and what comes nearest."""

import difflib
import inspect
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from types import ModuleType

from reckon._framework.advice import ADVICE
from reckon._framework.namespace import V1, UnsupportedNameError, load, tf_name, twin_of


def namespaces(name: str = "reckon") -> Iterator[ModuleType]:
    """That one and all inside it."""
    if (module := load(name)) is None:
        return
    yield module
    for inner in pkgutil.iter_modules(vars(module).get("__path__", [])):
        if not inner.name.startswith("_") and f"{name}.{inner.name}" not in ("reckon.python", "reckon.core"):
            yield from namespaces(f"{name}.{inner.name}")


def _names_in(name: str) -> set[str]:
    names: set[str] = set()
    for module in filter(None, (load(name), load(twin_of(name)))):
        inner = pkgutil.iter_modules(vars(module).get("__path__", []))
        names.update(vars(module).get("__all__", ()), (each.name for each in inner if not each.name.startswith("_")))
    return names


def _advice_for(path: str) -> str | None:
    """By the whole path without "tf." and "compat.v1.", or the longest start of it."""
    while path and path not in ADVICE:
        path = path.rpartition(".")[0]
    return ADVICE.get(path)


def explain_missing(module: str, name: str) -> str:
    missing = f"{tf_name(module)}.{name} is not supported."
    if advice := _advice_for(f"{module}.{name}".removeprefix(V1 + ".").removeprefix("reckon.")):
        return f"{missing} {advice}"
    if close := difflib.get_close_matches(name, _names_in(module), n=3, cutoff=0.75):
        return f"{missing} The nearest: {', '.join(f'{tf_name(module)}.{each}' for each in close)}."
    return f"{missing} {_elsewhere(module, name)}docs/python-names.md lists all that is."


def _elsewhere(module: str, name: str) -> str:
    # `hasattr` comes this way too, so only the namespaces are searched that are loaded already.
    loaded = [each for key, each in list(sys.modules.items()) if key.startswith("reckon") and "._" not in key]
    homes = sorted({each.__name__ for each in loaded if name in vars(each).get("__all__", ())}, key=len)
    if homes:
        return f"Use {tf_name(homes[0])}.{name}. "
    close = difflib.get_close_matches(name, _names_in(module), n=3, cutoff=0.4)
    return f"The nearest in spelling: {', '.join(close)}. " if close else ""


def explain_missing_member(owner: object, name: str) -> AttributeError:
    """For the `__getattr__` of a class that has fewer methods than TensorFlow's."""
    kind = type(owner).__name__
    if name.startswith("_"):
        return AttributeError(f"{kind!r} object has no attribute {name!r}")
    if hasattr(type(owner), name):
        try:
            object.__getattribute__(owner, name)
        except AttributeError as error:
            return error  # A property's own, which Python has dropped.
    advice = next((ADVICE[key] for base in type(owner).__mro__ if (key := f"{base.__name__}.{name}") in ADVICE), None)
    if advice is None:
        close = difflib.get_close_matches(
            name, [each for each in dir(owner) if not each.startswith("_")], n=3, cutoff=0.4
        )
        advice = f"The nearest: {', '.join(close)}." if close else ""
    return UnsupportedNameError(f"{kind}.{name} is not supported. {advice}".rstrip(), name=None, obj=None)


def unexpected_keyword(function: str, name: str, known: Iterable[str]) -> TypeError:
    close = difflib.get_close_matches(name, set(known), n=3, cutoff=0.5)
    return TypeError(f"{function} has no argument `{name}`." + (f" The nearest: {', '.join(close)}." if close else ""))


def expect_no_more_keywords(owner: object, left_over: Iterable[str]) -> None:
    """For the last of a chain of constructors that pass on `**kwargs`. Python would consider only that one's names."""
    for name in left_over:
        signatures = (
            inspect.signature(vars(base)["__init__"]) for base in type(owner).__mro__ if "__init__" in vars(base)
        )
        known = (key for each in signatures for key in each.parameters if key not in ("self", "args", "kwargs"))
        raise unexpected_keyword(type(owner).__name__, name, known)
