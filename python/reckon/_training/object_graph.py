"""The keys under which a Checkpoint stores variables: the shortest path of attributes that leads to each."""

from collections.abc import Mapping
from typing import Any, ClassVar

from reckon._framework.variables import Variable
from reckon._training.optimizer import OptimizerBase
from reckon._training.wire import Field, Wire

GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"
SLOT = "/.OPTIMIZER_SLOT/"


def escaped(name: str) -> str:
    return name.replace(".", "..").replace("/", ".S")


def is_trackable(value: object) -> bool:
    if isinstance(value, list | tuple | Mapping):
        return bool(children_of(value))
    return isinstance(value, Variable) or hasattr(type(value), "_trackable_children")


def children_of(owner: Any) -> dict[str, Any]:
    if isinstance(owner, Variable):
        return {}
    found: Mapping[Any, Any]
    if isinstance(owner, list | tuple):
        found = dict(zip(getattr(owner, "_fields", range(len(owner))), owner, strict=True))
    else:
        found = owner if isinstance(owner, Mapping) else owner._trackable_children()
    return {str(name): child for name, child in found.items() if is_trackable(child)}


class _Child(Wire):
    _schema: ClassVar = {"node_id": Field(1, "int"), "local_name": Field(2, "str")}


class _Attribute(Wire):
    _schema: ClassVar = {"name": Field(1, "str"), "full_name": Field(2, "str"), "checkpoint_key": Field(3, "str")}


class _Slot(Wire):
    _schema: ClassVar = {"variable": Field(1, "int"), "name": Field(2, "str"), "slot": Field(3, "int")}


class _Node(Wire):
    _schema: ClassVar = {
        "children": Field(1, _Child, is_repeated=True),
        "attributes": Field(2, _Attribute, is_repeated=True),
        "slots": Field(3, _Slot, is_repeated=True),
    }


class _Nodes(Wire):
    _schema: ClassVar = {"nodes": Field(1, _Node, is_repeated=True)}


class ObjectGraph:
    """`variables` has all that `root` leads to, by their keys. TensorFlow needs `description` to restore them."""

    def __init__(self, root: Any) -> None:
        self.variables: dict[str, Variable] = {}
        self.description = _Nodes()
        self._found: list[tuple[Any, str]] = []
        self._numbers: dict[int, int] = {}
        self._number(root, "")
        for node, (owner, path) in zip(self.description.nodes, self._found, strict=True):  # Both grow on the way.
            for name, child in children_of(owner).items():
                node.children.add(node_id=self._number(child, f"{path}/{escaped(name)}".lstrip("/")), local_name=name)

        weights = [(each, path) for each, path in self._found if isinstance(each, Variable)]
        for optimizer, own_path in [found for found in self._found if isinstance(found[0], OptimizerBase)]:
            if optimizer._lists_its_slots:
                continue
            slots = self.description.nodes[self._numbers[id(optimizer)]].slots
            for variable, path in weights:
                for name, slot in optimizer._slots_of(variable, make=False).items():
                    number = self._number(slot, f"{path}{SLOT}{own_path}/{escaped(name)}")
                    slots.add(variable=self._numbers[id(variable)], name=name, slot=number)

    def _number(self, found: Any, path: str) -> int:
        if id(found) not in self._numbers:
            self._numbers[id(found)] = len(self._found)
            self._found.append((found, path))
            node = self.description.nodes.add()
            if isinstance(found, Variable):
                self.variables[path + VALUE] = found
                node.attributes.add(name="VARIABLE_VALUE", full_name=found.op.name, checkpoint_key=path + VALUE)
        return self._numbers[id(found)]
