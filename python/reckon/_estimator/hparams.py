"""tf.contrib.training.HParams."""

import json
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Self

import _reckon as core
from reckon._framework.refusal import refuse_if_set
from reckon.errors import NotFoundError


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _is_plain(value: Any) -> bool:
    """Whether text could stand for it."""
    kinds = set(map(type, _items(value)))
    return kinds <= {int, float} or kinds in ({bool}, {str})


def _like(name: str, old: Any, new: Any) -> Any:
    """`new` in the type of `old`, if no information is lost that way."""
    if isinstance(old, bool) or isinstance(new, bool):
        fits = old is None or type(old) is type(new)
    elif isinstance(old, Real):
        fits = isinstance(new, Integral if isinstance(old, Integral) else Real)
    else:
        fits = not isinstance(old, str | bytes) or isinstance(new, str | bytes)
    if not fits:
        raise ValueError(f"The hyperparameter {name} is of type {type(old).__name__}, so it cannot be {new!r}.")
    return float(new) if isinstance(old, float) else new


class HParams:
    """Named settings as attributes. An override must have a known name, and the type of the value that it replaces."""

    def __init__(self, hparam_def: object = None, model_structure: object = None, **kwargs: Any) -> None:
        refuse_if_set("HParams", "Give the values as keywords.", hparam_def=hparam_def, model_structure=model_structure)
        for name, value in kwargs.items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        if getattr(self, name, None) is not None:
            raise ValueError(f"The name {name} is taken. To change a hyperparameter, use set_hparam.")
        setattr(self, name, value)

    def set_hparam(self, name: str, value: Any) -> None:
        if name not in self:
            raise KeyError(f"There is no hyperparameter {name}. To make one, use add_hparam.")
        old = getattr(self, name)
        if isinstance(old, list | tuple) != isinstance(value, list | tuple) and old is not None:
            raise ValueError(f"The hyperparameter {name} is {old!r}, so it cannot be {value!r}: one of them is a list.")
        if isinstance(old, list | tuple):
            setattr(self, name, [_like(name, old[0] if old else None, item) for item in value])
        else:
            setattr(self, name, _like(name, old, value))

    def del_hparam(self, name: str) -> None:
        vars(self).pop(name, None)

    def parse(self, values: str) -> Self:
        """Overrides from "a=1,b=true,name=x,list=[1,2],other[0]=3"."""
        plain = {name: value for name, value in self.values().items() if _is_plain(value)}
        defaults = {name: (_items(value), isinstance(value, list | tuple)) for name, value in plain.items()}
        try:
            parsed = core.parse_hparams(defaults, values)
        except NotFoundError as error:
            raise ValueError(error.message) from None
        for name, (items, is_list) in parsed.items():
            if items != defaults[name][0]:
                setattr(self, name, items if is_list else items[0])
        return self

    def override_from_dict(self, values_dict: Mapping[str, Any]) -> Self:
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    set_from_map = override_from_dict

    def parse_json(self, values_json: str) -> Self:
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent: int | None = None, separators: Any = None, sort_keys: bool = False) -> str:
        data = {name: value for name, value in self.values().items() if not callable(value)}
        return json.dumps(data, indent=indent, separators=separators, sort_keys=sort_keys)

    def values(self) -> dict[str, Any]:
        return dict(vars(self))

    def get(self, key: str, default: Any = None) -> Any:
        return vars(self).get(key, default)

    def __contains__(self, key: str) -> bool:
        return key in vars(self)

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in sorted(self.values().items()))

    def __repr__(self) -> str:
        return f"HParams({sorted(self.values().items())})"
