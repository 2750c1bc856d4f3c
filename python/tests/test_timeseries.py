"""tf.contrib.timeseries, used as its own examples used it."""

import re
from pathlib import Path

import numpy as np
import pytest

import reckon.compat.v1 as tf

ts = tf.contrib.timeseries
TIMES = np.arange(200)
NOISE = np.random.default_rng(1).normal(0, 0.1, (200, 2))


def config():
    return tf.estimator.RunConfig(tf_random_seed=1)


def test_the_pages_script_prints_what_it_says(capsys):
    page = Path(__file__).resolve().parents[2] / "docs/timeseries.md"
    (script,) = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    exec(script, {})
    assert capsys.readouterr().out == script.rpartition("# ")[2]


@pytest.mark.parametrize("kind", [ts.ARRegressor, ts.LSTMAutoRegressor])
def test_a_table_is_evaluated_and_continued(kind, tmp_path):
    np.savetxt(tmp_path / "series.csv", np.c_[TIMES, np.sin(TIMES * np.pi / 10) + NOISE[:, 0]], ["%d", "%f"], ",")
    reader = ts.CSVReader(tmp_path / "series.csv")
    optimizer = tf.train.AdamOptimizer(0.01)
    model = kind(20, 10, 6, num_features=1, loss=ts.ARModel.SQUARED_LOSS, optimizer=optimizer, config=config())
    model.train(ts.RandomWindowInputFn(reader, batch_size=16, window_size=16), steps=150)
    evaluation = model.evaluate(ts.WholeDatasetInputFn(reader), steps=1)
    assert evaluation["times"].tolist() == [list(range(10, 200))]
    assert evaluation["observed"].shape == evaluation["mean"].shape == (1, 190, 1)
    (forecast,) = model.predict(ts.predict_continuation_input_fn(evaluation, steps=20))
    np.testing.assert_allclose(forecast["mean"][:, 0], np.sin(forecast["times"] * np.pi / 10), atol=0.3)


def test_a_known_change_point_widens_the_interval(tmp_path):
    rows = [f"{t},{NOISE[t, 0] + 5 * (t // 50 % 2)},{'no' if t % 50 else 'yes'}\n" for t in TIMES]
    (tmp_path / "series.csv").write_text("time,value,is_changepoint\n" + "".join(rows))
    names = ts.TrainEvalFeatures.TIMES, ts.TrainEvalFeatures.VALUES, "is_changepoint"
    reader = ts.CSVReader(str(tmp_path / "series.csv"), names, (tf.int64, tf.float32, tf.string), skip_header_lines=1)
    flag = tf.feature_column.categorical_column_with_vocabulary_list("is_changepoint", ["no", "yes"])
    model = ts.StructuralEnsembleRegressor(
        periodicities=[],
        num_features=1,
        exogenous_feature_columns=[tf.feature_column.indicator_column(flag)],
        exogenous_update_condition=lambda times, features: tf.equal(tf.squeeze(features["is_changepoint"], -1), "yes"),
        config=config(),
    )
    model.train(ts.RandomWindowInputFn(reader, batch_size=4, window_size=32), steps=80)
    evaluation = model.evaluate(ts.WholeDatasetInputFn(reader), steps=1)
    future = {"is_changepoint": [["no", "yes", "no"]]}
    (forecast,) = model.predict(ts.predict_continuation_input_fn(evaluation, steps=3, exogenous_features=future))
    deviations = np.sqrt(forecast["covariance"].ravel())
    assert deviations[0] < 0.3 < 2 < deviations[2]


def test_an_export_filters_and_forecasts_in_a_session(tmp_path):
    from reckon.contrib.timeseries.python.timeseries import NumpyReader

    values = NOISE.cumsum(0)
    reader = NumpyReader({"times": TIMES, "values": values})
    model = ts.StructuralEnsembleRegressor(periodicities=[], num_features=2, config=config())
    model.train(ts.RandomWindowInputFn(reader, batch_size=4, window_size=16), steps=5)
    evaluation = model.evaluate(ts.WholeDatasetInputFn(reader), steps=1)
    export = model.export_savedmodel(tmp_path, model.build_raw_serving_input_receiver_fn())
    utils = ts.saved_model_utils
    with tf.Graph().as_default(), tf.Session() as session:
        loaded = tf.saved_model.loader.load(session, [tf.saved_model.tag_constants.SERVING], export)
        state = utils.cold_start_filter(loaded, session, {"times": TIMES[:-1], "values": values[:-1]})
        state = utils.filter_continuation(state, loaded, session, {"times": 199, "values": values[-1]})
        ours, theirs = (utils.predict_continuation(each, loaded, session, steps=2) for each in (state, evaluation))
    assert ours["times"].tolist() == [[200, 201]]
    np.testing.assert_allclose(ours["mean"], theirs["mean"], atol=1e-5)


def test_a_model_of_ones_own_learns_across_a_gap():
    from reckon.contrib.timeseries.python.timeseries import estimators, model

    class Recurrent(model.SequentialTimeSeriesModel):
        def initialize_graph(self, input_statistics):
            super().initialize_graph(input_statistics)
            self.cell = tf.nn.rnn_cell.LSTMCell(8)
            self.advance = tf.make_template("cell", self.cell, create_scope_now_=True)
            self.read_out = tf.make_template("read_out", lambda x: tf.layers.dense(x, 1), create_scope_now_=True)

        def get_start_state(self):
            return tf.zeros([], tf.int64), tf.zeros([1]), [x[0] for x in self.cell.zero_state(1, tf.float32)]

        def _prediction_step(self, current_times, state):
            output, memory = self.advance(inputs=state[1], state=state[2])
            guess = self.read_out(output)
            return (current_times, guess, memory), {"mean": self._scale_back_data(guess)}

        def _filtering_step(self, current_times, current_values, state, predictions):
            with tf.control_dependencies([tf.assert_equal(current_times, state[0])]):
                seen = self._scale_data(current_values)
            return (current_times, seen, state[2]), predictions | {"loss": tf.reduce_mean((seen - state[1]) ** 2, -1)}

    reader = ts.NumpyReader({"times": np.delete(TIMES, 77), "values": np.delete(50 + TIMES % 4, 77)})
    own = estimators.TimeSeriesRegressor(Recurrent(["mean"], ["mean"], 1), config=config())
    own.train(ts.RandomWindowInputFn(reader, window_size=16, batch_size=4), steps=200)
    evaluation = own.evaluate(ts.WholeDatasetInputFn(reader), steps=1)
    assert evaluation["observed"].shape == evaluation["mean"].shape == (1, 200, 1)
    (forecast,) = own.predict(ts.predict_continuation_input_fn(evaluation, steps=4))
    np.testing.assert_allclose(forecast["mean"][:, 0], [50, 51, 52, 53], atol=0.3)


def test_a_session_reads_windows():
    with tf.Graph().as_default(), tf.Session() as session:
        reader = ts.NumpyReader({"times": TIMES, "values": TIMES * 2.0})
        batch = session.run(ts.RandomWindowInputFn(reader, window_size=3, batch_size=2).create_batch()[0])
        assert session.run(reader.read_full())["values"].shape == (200, 1)
    assert np.array_equal(batch["values"], batch["times"][..., None] * 2)


def test_steps_are_turned_back_into_times():
    reader = ts.NumpyReader({"times": [10, 15, 20], "values": [1.0, 2.0, 3.0]})
    with tf.Graph().as_default(), tf.Session() as session:
        steps = session.run(reader.read_full())["times"]
    assert reader.labels(steps + 1).tolist() == ["15", "20", "25"]


def test_what_is_lacking_is_refused_by_name():
    with pytest.raises(NotImplementedError, match="anomaly_prior_probability"):
        ts.ARRegressor(10, 5, 5, 1, anomaly_prior_probability=0.01)
    with pytest.raises(ValueError, match="input_window_size is 0"):
        ts.ARRegressor(10, 0, 5, 1)
