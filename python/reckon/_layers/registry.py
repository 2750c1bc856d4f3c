"""Finds an initializer, a regularizer, a constraint or a layer by the name that a script gives."""

import inspect
import re
from collections.abc import Mapping
from typing import Any, Self


class Configurable:
    """Keeps each argument of its constructor as the attribute of that name."""

    def get_config(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters if name in vars(self)}

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        return cls(**config)


def snake_case(name: str) -> str:
    """ "MaxPooling2D" gives "max_pooling2d", and "SimpleRNNCell" gives "simple_rnn_cell"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", name).lower()
    return "private" + words if words.startswith("_") else words


def resolve(identifier: Any, known: Mapping[str, Any], kind: str) -> Any:
    """From None, a name, what `serialize` gave, a class or any other callable."""
    config: Mapping[str, Any] = {}
    if isinstance(identifier, Mapping):
        identifier, config = identifier["class_name"], identifier.get("config", {})
    if isinstance(identifier, str):
        identifier = CUSTOM_OBJECTS.get(identifier, identifier)
    if isinstance(identifier, str):
        if snake_case(identifier) not in known:
            raise ValueError(
                f"There is no {kind} {identifier!r}. Give a function, or one of: {', '.join(sorted(known))}."
            )
        identifier = known[snake_case(identifier)]
    if inspect.isclass(identifier):
        return identifier(**config)
    if identifier is not None and not callable(identifier):
        raise TypeError(f"{identifier!r} is no {kind}. Give a name or a callable.")
    return identifier


def by_name(*classes: type) -> dict[str, Any]:
    return {snake_case(each.__name__): each for each in classes}


def serialize(instance: Any) -> Any:
    if isinstance(instance, Configurable):
        return {"class_name": type(instance).__name__, "config": instance.get_config()}
    return instance


# What a script has given names of its own to.
CUSTOM_OBJECTS: dict[str, Any] = {}
