"""Scores `reckon train TABLE --label` beside scikit-learn's linear model and boosted trees, on rows that none has seen.

Usage: python sklearn_scores.py RECKON CLICK_LOG DATA_DIR. Prints a JSON object with the scores of each split.
"""

import json
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from sklearn import ensemble, linear_model, metrics
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

import measure
import sklearn_tables
from sklearn_tables import Table


def splits(table: Table) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Five folds, or only the first for a large table."""
    if table.test_rows:
        yield table.rows[: -table.test_rows], table.rows[-table.test_rows :]
        return
    fold = pd.Series(range(len(table.rows)), table.rows.index).sample(frac=1, random_state=1).to_numpy() % 5
    for number in range(1 if len(table.rows) > 10_000 else 5):
        yield table.rows[fold != number], table.rows[fold == number]


def metric_of(table: Table) -> str:
    return "R2" if table.is_regression else "AUC" if table.rows["label"].nunique() == 2 else "accuracy"


def score(table: Table, labels: pd.Series, predictions: object) -> float:
    scorers = {"R2": metrics.r2_score, "AUC": metrics.roc_auc_score, "accuracy": metrics.accuracy_score}
    return float(scorers[metric_of(table)](labels, predictions))


def peers(table: Table, features: pd.DataFrame) -> dict[str, Pipeline]:
    """With their defaults, on standardized numbers and on categories in the form that each takes."""
    numbers = list(features.select_dtypes("number"))
    words = [name for name in features if name not in numbers]
    standardized = make_pipeline(SimpleImputer(), StandardScaler())
    ordinal = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=float("nan"), max_categories=255)
    trees = ensemble.HistGradientBoostingRegressor if table.is_regression else ensemble.HistGradientBoostingClassifier
    return {
        "linear": make_pipeline(
            make_column_transformer((standardized, numbers), (OneHotEncoder(handle_unknown="ignore"), words)),
            linear_model.Ridge() if table.is_regression else linear_model.LogisticRegression(max_iter=1000),
        ),
        "trees": make_pipeline(
            make_column_transformer((ordinal, words), ("passthrough", numbers)),
            trees(categorical_features=list(range(len(words))) or None, random_state=1),
        ),
    }


def score_peers(table: Table, train: pd.DataFrame, test: pd.DataFrame) -> measure.Figures:
    def features(rows: pd.DataFrame) -> pd.DataFrame:
        dates = dict.fromkeys(rows.select_dtypes("datetime"), "int64")
        return rows.drop(columns=["label", *(name for name in rows if train[name].isna().all())]).astype(dates)

    scores = {}
    for name, model in peers(table, features(train)).items():
        model.fit(features(train), train["label"])
        is_ranked = metric_of(table) == "AUC"
        predictions = model.predict_proba(features(test))[:, 1] if is_ranked else model.predict(features(test))
        scores[name] = score(table, test["label"], predictions)
    return scores


def score_reckon(reckon: str, table: Table, train: pd.DataFrame, test: pd.DataFrame) -> measure.Figures:
    with tempfile.TemporaryDirectory() as scratch:
        train_file, test_file, model, output = (Path(scratch, name) for name in ("a.csv", "b.csv", "model", "out.csv"))
        train.to_csv(train_file, index=False)
        test.to_csv(test_file, index=False)
        run = measure.run(
            [reckon, "train", train_file, "--label", "label", "--eval", test_file, "--model-dir", model, "--json"]
        )
        measure.run([reckon, "predict", model, "--data", test_file, "--output", output])
        key = {"R2": "predictions", "AUC": "probabilities_1", "accuracy": "classes"}[metric_of(table)]
        return {"reckon": score(table, test["label"], pd.read_csv(output)[key]), "wall_s": run["wall_s"]}


def main(reckon: str, clicks: str, data: str) -> None:
    warnings.simplefilter("ignore")
    results = {}
    for table in (*sklearn_tables.real(Path(data)), *sklearn_tables.shipped(), *sklearn_tables.generated(Path(clicks))):
        scores = [score_peers(table, *split) | score_reckon(reckon, table, *split) for split in splits(table)]
        results[table.name] = {"rows": len(table.rows), "metric": metric_of(table), "splits": scores}
    print(json.dumps({"tables": results}))


if __name__ == "__main__":
    main(*sys.argv[1:])
