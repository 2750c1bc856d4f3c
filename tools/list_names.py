"""Writes docs/python-names.md from the package: ./run python tools/list_names.py > docs/python-names.md"""

import textwrap
from collections.abc import Iterator
from types import ModuleType

from reckon._framework.namespace import V1, load, tf_name, twin_of
from reckon._framework.nearest import namespaces

INTRODUCTION = """\
# The names in the Python package

`tools/list_names.py` writes this page from the package. [Old Python scripts](python.md) says how to use it, and where
it differs from TensorFlow.

`tf.compat.v1.X` has all that `tf.X` has, so only its further names are listed. Those work without `compat.v1` too. A
name that means one thing in v1 and another in v2 does so here as well.
"""


def names_of(module: ModuleType | None) -> set[str]:
    return set(vars(module).get("__all__", ())) if module else set()


def paragraph(names: set[str], lead: str = "") -> str:
    listed = ", ".join(f"`{name}`" for name in sorted(names, key=lambda name: (name.lower(), name)))
    return textwrap.fill(lead + listed, width=120, break_long_words=False, break_on_hyphens=False) + "\n"


def sections() -> Iterator[str]:
    found = {module.__name__ for module in namespaces()}
    for name in sorted({twin_of(name) if name.startswith(V1) else name for name in found}):
        common = names_of(load(name))
        further = names_of(load(twin_of(name))) - common
        if common or further:
            yield f"## {tf_name(name)}\n"
        if common:
            yield paragraph(common)
        if further:
            yield paragraph(further, "From v1: ")


def page() -> str:
    return "\n".join([INTRODUCTION, *sections()])


if __name__ == "__main__":
    print(page(), end="")
