"""TensorFlow loads the exports of cases/export.cc, and they are like those that it makes of the same checkpoints."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from compare import read_checkpoint
from twins import family, folder_of, repeat_calls, run_family

fc, v1 = tf.feature_column, tf.compat.v1


def all_columns() -> tuple[list[Any], list[Any]]:
    Path("towns.txt").write_text("Oslo\nLima\nSão Paulo\nunused\n", "utf-8")
    Path("codes.txt").write_text("404\n-7\n200\n")
    age = fc.numeric_column("age", default_value=30, normalizer_fn=lambda x: x / 50)
    place = fc.numeric_column("place", [2])
    zone = fc.bucketized_column(place, [-1, 0, 1])
    ids = fc.categorical_column_with_identity("id", 5, default_value=0)
    tags = fc.categorical_column_with_vocabulary_list("tags", ["a", "b", "c"], num_oov_buckets=2)
    town = fc.categorical_column_with_vocabulary_file("town", "towns.txt", 3)
    home = fc.categorical_column_with_vocabulary_file("home", "towns.txt", 3, default_value=1)
    code = fc.categorical_column_with_vocabulary_file("code", "codes.txt", dtype=tf.int64, num_oov_buckets=1)
    job = fc.categorical_column_with_hash_bucket("job", 11)
    user = fc.categorical_column_with_hash_bucket("user", 13, tf.int64)
    scored, crossed = fc.weighted_categorical_column(tags, "scores"), fc.crossed_column(["job", zone, code], 17)
    with tf.Graph().as_default():
        deep = [age, place, zone, *fc.shared_embeddings([town, home], 2), *map(fc.indicator_column, (ids, code))]
    deep += [
        fc.embedding_column(scored, 3),
        fc.embedding_column(user, 2, "sqrtn", max_norm=0.5),
        fc.embedding_column(crossed, 2, "sum"),
    ]
    return [age, zone, ids, scored, town, code, job, user, crossed], deep


MODELS = {
    "linear_classifier": lambda wide, deep: tf.estimator.LinearClassifier(wide, "model"),
    "linear_regressor": lambda wide, deep: tf.estimator.LinearRegressor(wide, "model", sparse_combiner="mean"),
    "dnn_classifier": lambda wide, deep: tf.estimator.DNNClassifier(
        [8, 4], deep, "model", 3, label_vocabulary=["x", "y", "z"], dropout=0.1, batch_norm=True
    ),
    "dnn_regressor": lambda wide, deep: tf.estimator.DNNRegressor([8], deep, "model", 2),
    "combined_classifier": lambda wide, deep: tf.estimator.DNNLinearCombinedClassifier(
        "model", wide, dnn_feature_columns=deep, dnn_hidden_units=[8], n_classes=3
    ),
    "combined_regressor": lambda wide, deep: tf.estimator.DNNLinearCombinedRegressor(
        "model", wide, dnn_feature_columns=deep, dnn_hidden_units=[8]
    ),
}

TestExport = family("export", dict.fromkeys([*MODELS, "custom"]))


def meta_graph(folder: Path) -> Any:
    [graph] = SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs
    return graph


def outline(folder: Path) -> dict[str, Any]:
    """All that a client or a server sees of an export."""

    def types(infos: Any) -> dict[str, Any]:
        return {name: (info.dtype, tf.TensorShape(info.tensor_shape).as_list()) for name, info in infos.items()}

    graph = meta_graph(folder)
    return {
        "tags": list(graph.meta_info_def.tags),
        "assets": sorted(path.name for path in folder.glob("assets/*")),
        "variables": tf.train.list_variables(str(folder / "variables/variables")),
        **{key: (s.method_name, types(s.inputs), types(s.outputs)) for key, s in graph.signature_def.items()},
    }


def raw_receiver(inputs: list[Any]) -> Any:
    with tf.Graph().as_default():
        features = {name: v1.placeholder(x["dtype"], x["shape"], name) for name, x in inputs}
    return tf.estimator.export.build_raw_serving_input_receiver_fn(features)


@pytest.mark.parametrize("kind", ["parsing", "raw"])
@pytest.mark.parametrize("name", MODELS)
def test_tensorflow_exports_the_checkpoint_alike(name, kind):
    calls = [call for call in run_family("export")[name]["calls"] if call["folder"].endswith(kind)]
    ours = Path(calls[0]["folder"])
    shutil.copytree(ours.parent / "model", "model")
    wide, deep = all_columns()
    receiver = (
        raw_receiver(calls[0]["inputs"])
        if kind == "raw"
        else tf.estimator.export.build_parsing_serving_input_receiver_fn(fc.make_parse_example_spec(wide + deep))
    )
    theirs = Path(MODELS[name](wide, deep).export_saved_model("theirs", receiver).decode())

    assert outline(ours) == outline(theirs)
    for key, signature in meta_graph(theirs).signature_def.items():
        our_inputs = meta_graph(ours).signature_def[key].inputs
        assert all(our_inputs[name].name == info.name for name, info in signature.inputs.items())
    repeat_calls([call | {"folder": str(theirs), "is_variation": True} for call in calls[:1]], 1e-5)


def test_the_loaded_variables_are_those_of_the_checkpoint():
    run_family("export")
    folder = Path(folder_of("export")) / "dnn_classifier"
    stored = read_checkpoint(str(folder / "model"), 20)
    model = tf.saved_model.load(str(folder / "parsing"))
    values = {variable.name.removesuffix(":0"): variable for variable in model.variables}
    assert sorted(values) == sorted(name for name in stored if not name.startswith("training/"))
    for name, variable in values.items():
        np.testing.assert_array_equal(variable, stored[name])
        assert variable.trainable == ("moving" not in name and name != "global_step")


def test_a_session_saves_the_variables_again():
    run_family("export")
    folder = f"{folder_of('export')}/linear_classifier/raw"
    with tf.Graph().as_default(), v1.Session() as session:
        saver = v1.train.Saver(saver_def=v1.saved_model.loader.load(session, ["serve"], folder).saver_def)
        saved = saver.save(session, "./again", v1.train.get_global_step(), write_meta_graph=False)
    assert saved.endswith("again-20")
    assert tf.train.list_variables(saved) == tf.train.list_variables(f"{folder}/variables/variables")
