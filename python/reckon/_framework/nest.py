"""Lists, tuples, named tuples and dicts of anything, walked in TensorFlow's order: a dict by its sorted keys."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, MappingView
from typing import Any

_CONTAINERS = list, tuple, dict, Mapping, MappingView


def is_nested(seq: object) -> bool:
    return isinstance(seq, _CONTAINERS)


def _keys(mapping: Mapping[Any, Any]) -> list[Any]:
    try:
        return sorted(mapping)
    except TypeError:
        return sorted(mapping, key=repr)


def children(structure: Any) -> list[Any]:
    return [structure[key] for key in _keys(structure)] if isinstance(structure, Mapping) else list(structure)


def rebuild(like: Any, items: list[Any]) -> Any:
    """A container like that one, around other children."""
    if isinstance(like, Mapping):
        by_key = dict(zip(_keys(like), items, strict=True))
        pairs = [(key, by_key[key]) for key in like]
        if isinstance(like, defaultdict):
            return type(like)(like.default_factory, pairs)
        return type(like)(pairs) if isinstance(like, dict) else dict(pairs)
    if hasattr(like, "_fields"):
        return type(like)(*items)
    return items if isinstance(like, MappingView) else type(like)(items)


def _is_composite(value: object) -> bool:
    return hasattr(type(value), "_components")


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    if is_nested(structure):
        return [leaf for child in children(structure) for leaf in flatten(child, expand_composites)]
    if expand_composites and _is_composite(structure):
        return flatten(structure._components(), expand_composites)
    return [structure]


def pack_sequence_as(structure: Any, flat_sequence: Any, expand_composites: bool = False) -> Any:
    leaves, wanted = list(flat_sequence), len(flatten(structure, expand_composites))
    if len(leaves) != wanted:
        raise ValueError(f"The structure has {wanted} leaves, and {len(leaves)} values were given.")

    def fill(part: Any, rest: Iterator[Any]) -> Any:
        if is_nested(part):
            return rebuild(part, [fill(child, rest) for child in children(part)])
        if expand_composites and _is_composite(part):
            return part._with_components(fill(part._components(), rest))
        return next(rest)

    return fill(structure, iter(leaves))


def _outline(structure: Any, *, with_types: bool) -> Any:
    if not is_nested(structure):
        return "."
    inner = [_outline(child, with_types=with_types) for child in children(structure)]
    if isinstance(structure, Mapping):
        return dict(zip(_keys(structure), inner, strict=True))
    return tuple(inner) if with_types and isinstance(structure, tuple) else inner


def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False) -> None:
    first, second = _outline(nest1, with_types=check_types), _outline(nest2, with_types=check_types)
    if first != second:
        only_types = _outline(nest1, with_types=False) == _outline(nest2, with_types=False)
        raise (TypeError if only_types else ValueError)(f"The structures differ: {first} and {second}.")


def map_structure(
    func: Callable[..., Any], *structure: Any, check_types: bool = True, expand_composites: bool = False
) -> Any:
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types)
    leaves = zip(*(flatten(each, expand_composites) for each in structure), strict=True)
    return pack_sequence_as(structure[0], [func(*each) for each in leaves], expand_composites)
