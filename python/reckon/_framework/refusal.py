"""How an argument or a method that Reckon lacks is turned down: by name, with the nearest thing that works."""

from typing import NoReturn

from reckon.errors import UnimplementedError


def refuse(what: str, remedy: str) -> NoReturn:
    raise UnimplementedError(message=f"{what} is not supported. {remedy}")


def refuse_if_set(function: str, remedy: str = "Leave it out.", **arguments: object) -> None:
    """Refuses the first of `arguments` that is neither None nor False."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            refuse(f"The argument `{name}` of {function}", remedy)


def either[T](new: T | None, old: T | None, names: str) -> T | None:
    """The value of an argument that TensorFlow renamed. `names` is "axis or dim"."""
    if new is not None and old is not None:
        raise ValueError(f"Give {names}, not both.")
    return old if new is None else new
