"""The metrics that a job has besides TensorFlow's are scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics

from command import Reckon
from shoppers import WIDE, shopper_job, tables

ROWS = tables()["eval"]


def train(kind, label, weight, **options):
    job = shopper_job({"type": f"linear_{kind}", "weight_column": weight, **options}, label)
    ours = Reckon(job, "model")
    ours.train()
    return ours.evaluate_all(), ours.predict(), ROWS.get(weight)


@pytest.mark.parametrize(("columns", "weight"), [(WIDE, None), (["plan"], "weight")], ids=["plain", "weighted ties"])
def test_auc_exact(columns, weight):
    result, predicted, weights = train(
        "classifier", "answer", weight, feature_columns=columns, label_vocabulary=["no", "yes"]
    )
    expected = metrics.roc_auc_score(ROWS["churned"], predicted["logistic"], sample_weight=weights)
    assert result["auc_exact"] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("label", "weight"), [(["spend"], None), (["spend", "returns"], "weight")], ids=["one", "two"])
def test_errors_of_a_regressor(label, weight):
    result, predicted, weights = train("regressor", label, weight, feature_columns=WIDE)
    pair = np.transpose([ROWS[field] for field in label]), predicted["predictions"]
    assert result["rmse"] ** 2 == pytest.approx(metrics.mean_squared_error(*pair, sample_weight=weights), rel=1e-5)
    assert result["mae"] == pytest.approx(metrics.mean_absolute_error(*pair, sample_weight=weights), rel=1e-5)
    assert result["r2"] == pytest.approx(metrics.r2_score(*pair, sample_weight=weights), abs=1e-6)
