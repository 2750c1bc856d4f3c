"""Calls an export that Reckon wrote."""

import functools
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType, SimpleNamespace
from typing import Any

import _reckon as core
from reckon._estimator.calling import PathLike, path_text
from reckon._framework import dtypes
from reckon._framework.graph import name_scope
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse_if_set
from reckon._framework.session import Session
from reckon._framework.shapes import TensorShape
from reckon._framework.structure import TensorSpec, encode, to_tensors
from reckon._framework.tensor import Tensor, convert_to_tensor, named
from reckon._framework.variables import Variable
from reckon._names.framework_v1 import placeholder


def _specs(infos: Mapping[str, core.TensorInfo]) -> dict[str, TensorSpec]:
    return {key: TensorSpec(info.shape, dtypes.FROM_CORE[info.dtype], key) for key, info in infos.items()}


class Signature:
    """One way to call an export: with a keyword for each input, or with a single input alone."""

    def __init__(self, predictor: core.Predictor, key: str, definition: core.SignatureDef) -> None:
        self._predictor, self._key, self._definition = predictor, key, definition
        self._inputs, self.structured_outputs = _specs(definition.inputs), _specs(definition.outputs)
        self.structured_input_signature = (), self._inputs
        self.inputs, self.outputs = list(self._inputs.values()), list(self.structured_outputs.values())
        self.output_shapes = {key: spec.shape for key, spec in self.structured_outputs.items()}
        self.output_dtypes = {key: spec.dtype for key, spec in self.structured_outputs.items()}

    def __call__(self, *args: Any, **kwargs: Any) -> dict[str, Tensor]:
        given = dict(zip(self._inputs, args, strict=False)) | kwargs
        if given.keys() != self._inputs.keys() or len(args) > (len(self._inputs) == 1):
            raise TypeError(
                f"The signature {self._key!r} takes the keywords {list(self._inputs)}, and was given {list(kwargs)}."
            )
        tensors = {key: convert_to_tensor(value, dtype_hint=self._inputs[key].dtype) for key, value in given.items()}
        return self._now(tensors) if core.executing_eagerly() else self._in_graph(tensors)

    def _now(self, tensors: dict[str, Tensor]) -> Any:
        return self._predictor.predict(tensors, self._key)

    def _on_arrays(self, arrays: Mapping[str, Any]) -> dict[str, Any]:
        with core.eager_scope():
            return {key: value.numpy() for key, value in self(**arrays).items()}

    def _in_graph(self, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        """The export stays apart from the graph, which calls it as it would a Python function."""
        import reckon as tf

        def call(*arrays: Any) -> list[Any]:
            return list(self._on_arrays(dict(zip(tensors, arrays, strict=True))).values())

        results = tf.numpy_function(call, list(tensors.values()), list(self.output_dtypes.values()))
        results = results if isinstance(results, list | tuple) else [results]
        for result, shape in zip(results, self.output_shapes.values(), strict=True):
            result.set_shape(shape)
        return dict(zip(self.output_shapes, results, strict=True))

    def __repr__(self) -> str:
        return f"<Signature {self._key!r} from {self.inputs} to {self.outputs}>"


class LoadedModel:
    def __init__(self, export_dir: PathLike, tags: str | Iterable[str] | None) -> None:
        if tags is not None and ({tags} if isinstance(tags, str) else set(tags)) != {"serve"}:
            raise RuntimeError(f'An export has only the tag "serve", not {tags!r}.')
        if not Path(path_text(export_dir)).exists():
            raise OSError(f"There is no SavedModel at {path_text(export_dir)}.")
        self._prefix = Path(path_text(export_dir), "variables", "variables")
        predictor = core.Predictor(path_text(export_dir))
        self.signatures = MappingProxyType(
            {key: Signature(predictor, key, each) for key, each in predictor.signatures().items()}
        )

    @functools.cached_property
    def variables(self) -> list[Variable]:
        """Copies, which the signatures do not read."""
        if not self._prefix.with_suffix(".index").exists():
            return []
        reader = core.CheckpointReader(str(self._prefix))
        with core.eager_scope():
            return [Variable(reader.get_tensor(name), False, name=name + "/") for name in reader.shapes()]

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


def load(export_dir: PathLike, tags: str | Iterable[str] | None = None, options: object = None) -> LoadedModel:
    refuse_if_set("tf.saved_model.load", options=options)
    return LoadedModel(export_dir, tags)


def contains_saved_model(export_dir: PathLike) -> bool:
    return Path(path_text(export_dir), "saved_model.pb").exists()


def _described(infos: Mapping[str, core.TensorInfo], tensors: Mapping[str, Tensor]) -> dict[str, SimpleNamespace]:
    def describe(info: core.TensorInfo, tensor: Tensor) -> SimpleNamespace:
        sizes = [SimpleNamespace(size=-1 if size is None else size) for size in TensorShape(info.shape).sizes or ()]
        shape = SimpleNamespace(dim=sizes, unknown_rank=info.shape is None)
        return SimpleNamespace(name=tensor.name, dtype=tensor.dtype.as_datatype_enum, tensor_shape=shape)

    return {key: describe(info, tensors[key]) for key, info in infos.items()}


def load_into_session(
    sess: Session, tags: Iterable[str], export_dir: PathLike, import_scope: str | None = None
) -> SimpleNamespace:
    """Adds the signatures' inputs and outputs to the session's graph, under their names, and none of the nodes between.

    The result has a `signature_def`, as a MetaGraphDef does.
    """
    made: dict[str, Tensor] = {}

    def name_of(info: core.TensorInfo) -> str:
        return info.name.removesuffix(":0").replace(":", "_")

    definitions = {}
    with sess.graph.as_default(), name_scope(None), name_scope(import_scope):
        for key, signature in LoadedModel(export_dir, tags).signatures.items():
            stored = signature._definition
            for info in stored.inputs.values():
                if info.name not in made:
                    made[info.name] = placeholder(dtypes.FROM_CORE[info.dtype], info.shape, name_of(info))
            inputs = {name: made[info.name] for name, info in stored.inputs.items()}
            for name, result in signature(**inputs).items():
                if (info := stored.outputs[name]).name not in made:
                    made[info.name] = named(result, name_of(info))
            outputs = {name: made[info.name] for name, info in stored.outputs.items()}
            ends = {"inputs": _described(stored.inputs, inputs), "outputs": _described(stored.outputs, outputs)}
            definitions[key] = SimpleNamespace(method_name=stored.method_name, **ends)
    return SimpleNamespace(signature_def=definitions)


def simple_save(
    session: Session,
    export_dir: PathLike,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    legacy_init_op: object = None,
) -> None:
    """Tables need no op to fill them, which is what `legacy_init_op` is for."""
    with session.graph.as_default():
        ends = encode(to_tensors(inputs)), encode(to_tensors(outputs))
    with session._handle() as handle:
        core.simple_save(handle, path_text(export_dir), *ends)


class Predictor:
    """tf.contrib.predictor's form of a signature: from a dict of arrays to another."""

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self.feed_tensors, self.fetch_tensors = signature._inputs, signature.structured_outputs

    def __call__(self, input_dict: Mapping[str, Any]) -> dict[str, Any]:
        if input_dict.keys() != self.feed_tensors.keys():
            raise ValueError(f"The predictor takes {list(self.feed_tensors)}, and was given {list(input_dict)}.")
        return self._signature._on_arrays(input_dict)


def from_saved_model(
    export_dir: PathLike,
    signature_def_key: str | None = None,
    signature_def: object = None,
    input_names: object = None,
    output_names: object = None,
    tags: str | None = None,
    graph: object = None,  # A predictor needs none.
    config: Any = None,
) -> Predictor:
    refuse_if_set(
        "from_saved_model",
        "Choose by signature_def_key.",
        signature_def=signature_def,
        input_names=input_names,
        output_names=output_names,
    )
    if config is not None and (threads := config._threads()) is not None:
        core.set_num_threads(threads)
    signatures, key = LoadedModel(export_dir, tags).signatures, signature_def_key or "serving_default"
    if key not in signatures:
        raise ValueError(f"The export has no signature {key!r}. Set signature_def_key to one of {list(signatures)}.")
    return Predictor(signatures[key])


def from_estimator(
    estimator: Any,
    serving_input_receiver_fn: Any,
    output_key: str | None = None,
    graph: object = None,
    config: Any = None,
) -> Predictor:
    with tempfile.TemporaryDirectory() as folder:
        return from_saved_model(
            estimator.export_saved_model(folder, serving_input_receiver_fn), output_key, config=config
        )
