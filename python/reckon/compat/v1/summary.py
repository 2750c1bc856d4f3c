"""tf.compat.v1.summary. A summary is a string tensor. An Estimator writes those in the collection SUMMARIES."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import _reckon as core
from reckon._framework import graph
from reckon._framework.effects import no_op
from reckon._framework.graph import GraphKeys
from reckon._framework.namespace import namespace
from reckon._framework.nest import flatten
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, named
from reckon._training.events import Event, SessionLog, Summary
from reckon._training.writers import FileWriter, FileWriterCache
from reckon.summary import _GraphWrites

__all__ = [
    "Event",
    "FileWriter",
    "FileWriterCache",
    "SessionLog",
    "Summary",
    "all_v2_summary_ops",
    "histogram",
    "image",
    "initialize",
    "merge",
    "merge_all",
    "scalar",
    "text",
]

type _Keys = Iterable[str] | None


def _summary(
    make: Callable[[str, Tensor], Tensor], name: str, values: TensorLike, collections: _Keys, family: str | None = None
) -> Tensor:
    prefix = f"{family}/" if family else ""
    with graph.name_scope(prefix + re.sub(r"[^-/\w.]", "_", name).strip("/")) as scope:
        tensor = convert_to_tensor(values)
        with graph.name_scope(None):
            tag = prefix + scope[:-1]
            summary = make(tag, tensor)
            if collections is not None and GraphKeys.SUMMARIES not in collections:
                core.unlisted_summary(summary)
    if not core.executing_eagerly():
        graph.current_data().local(_Tags)[summary._handle.node] = scope[:-1]
        graph.get_default_graph().add_to_collections(set(collections or ()) - {GraphKeys.SUMMARIES}, summary)
    return summary


class _Tags(dict[int, str]):
    """The names that TensorFlow would give a graph's summaries, by their nodes."""


def scalar(name: str, tensor: TensorLike, collections: _Keys = None, family: str | None = None) -> Tensor:
    return _summary(core.scalar_summary, name, tensor, collections, family)


def histogram(name: str, values: TensorLike, collections: _Keys = None, family: str | None = None) -> Tensor:
    if isinstance(values, IndexedSlices) and values.dense_shape is None:
        values = values.values
    return _summary(core.histogram_summary, name, values, collections, family)


def image(
    name: str, tensor: TensorLike, max_outputs: int = 3, collections: _Keys = None, family: str | None = None
) -> Tensor:
    return _summary(lambda tag, images: core.image_summary(tag, images, max_outputs), name, tensor, collections, family)


def text(name: str, tensor: TensorLike, collections: _Keys = None) -> Tensor:
    return _summary(core.text_summary, name, tensor, collections)


def merge(inputs: Iterable[Any], collections: _Keys = None, name: str | None = None) -> Tensor:
    merged = named(core.merge_summaries(list(map(convert_to_tensor, flatten(list(inputs))))), name)
    graph.get_default_graph().add_to_collections(collections or (), merged)
    return merged


def merge_all(key: str = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None) -> Tensor | None:
    if core.executing_eagerly():
        raise RuntimeError("merge_all needs a graph. Eagerly, use tf.summary.create_file_writer.")
    tags, listed = graph.current_data().local(_Tags), graph.get_default_graph().get_collection(key)
    chosen = [each for each in listed if re.match(scope or "", tags.get(each._handle.node, each.name))]
    return merge(chosen, name=name) if chosen else None


def all_v2_summary_ops() -> list[Tensor] | None:
    return None if core.executing_eagerly() else list(graph.current_data().local(_GraphWrites))


def initialize(graph: object = None, session: object = None) -> Operation | None:
    """A writer is ready when it is made."""
    return no_op()


if TYPE_CHECKING:
    from reckon.summary import *  # type: ignore[assignment]

namespace(__name__)
