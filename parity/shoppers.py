"""A seeded table with every kind of field, some cells missing, and labels that can be learned from it."""

import numpy as np

from jobs import Settings, Table, make_job

PLANS = ["basic", "family", "business", "trial"]
TIERS = ["bronze", "silver", "gold"]

COLUMNS: Settings = {
    "age": {"type": "numeric", "default_value": 40, "transform": "standardize", "mean": 40, "stddev": 12},
    "visits": {"type": "numeric", "transform": "log1p"},
    "position": {"type": "numeric", "shape": [2]},
    "age_group": {"type": "bucketized", "source_column": "age", "boundaries": [-1, 0, 1]},
    "plan": {"type": "vocabulary_list", "vocabulary_list": PLANS[:-1]},
    "shop": {"type": "identity", "num_buckets": 6},
    # More buckets than cities, and more cities than a batch has rows: some rows are never used, and others seldom.
    "city": {"type": "hash_bucket", "hash_bucket_size": 90},
    "tags": {"type": "hash_bucket", "hash_bucket_size": 30},
    "weighted_tags": {"type": "weighted", "categorical_column": "tags", "weight_feature_key": "tag_weights"},
    "plan_x_city": {"type": "crossed", "keys": ["plan", {"field": "city"}], "hash_bucket_size": 200},
    "plan_indicator": {"type": "indicator", "categorical_column": "plan"},
    "city_embedding": {"type": "embedding", "categorical_column": "city", "dimension": 5},
    "interests": {"type": "embedding", "categorical_column": "weighted_tags", "dimension": 3, "combiner": "sqrtn"},
    "clipped_shop": {"type": "embedding", "categorical_column": "shop", "dimension": 4, "max_norm": 0.7},
    "frozen_plan": {"type": "embedding", "categorical_column": "plan", "dimension": 2, "trainable": False},
    "damped_weight": {"type": "numeric", "key": "weight", "transform": "log1p"},
    "exaggerated_returns": {
        "type": "numeric",
        "key": "returns",
        "transform": "standardize",
        "mean": 0.5,
        "stddev": 0.05,
    },
}
WIDE = ["visits", "position", "age_group", "plan", "shop", "city", "weighted_tags", "plan_x_city"]
DEEP = ["age", "visits", "position", "age_group", "plan_indicator", "city_embedding", "interests"]


def tables() -> dict[str, Table]:
    """Neither is a whole number of batches."""
    return {"train": _table(650, seed=1), "eval": _table(300, seed=2)}


def shopper_job(model: Settings, label: object = "churned") -> Settings:
    names = [name for key in model if key.endswith("feature_columns") for name in model[key]]
    columns = _with_parts([*names, model.get("weight_column")])
    return make_job(columns, model, tables(), label)


def _with_parts(references: list[object]) -> Settings:
    columns: Settings = {}
    for name, column in COLUMNS.items():
        if name in references:
            parts = [column.get("source_column"), column.get("categorical_column"), *column.get("keys", [])]
            columns |= _with_parts(parts) | {name: column}
    return columns


def _table(rows: int, seed: int) -> Table:
    rng = np.random.default_rng(seed)
    age, visits, position = rng.normal(40, 12, rows), rng.poisson(2, rows), rng.normal(size=(rows, 2))
    plan, shop, city = rng.integers(len(PLANS), size=rows), rng.integers(6, size=rows), rng.integers(60, size=rows)
    tags = [rng.integers(20, size=count) for count in rng.integers(4, size=rows)]

    def with_gaps(cells: list[object]) -> list[object]:
        return [None if rng.random() < 0.1 else cell for cell in cells]

    score = (age - 40) / 15 + position[:, 0] * np.sign(position[:, 1]) + np.cos(plan * 2) + np.sin(city) / 2
    noisy = score + rng.logistic(0, 0.4, rows)
    tier = np.digitize(noisy, [-0.7, 0.7])
    return {
        "age": with_gaps(age.round(1).tolist()),
        "visits": with_gaps(visits.tolist()),
        "position": position.round(3).tolist(),
        "plan": with_gaps([PLANS[i] for i in plan]),
        "shop": with_gaps(shop.tolist()),
        "city": with_gaps([f"city {i}" for i in city]),
        "tags": [[f"tag{i}" for i in row] for row in tags],
        "tag_weights": [rng.uniform(0.2, 1.5, len(row)).round(2).tolist() for row in tags],
        "weight": rng.choice([0, 0.5, 1, 2], rows).tolist(),
        "churned": (noisy > 0.3).astype(int).tolist(),
        "churn_chance": np.where(score > 0, 0.8, 0).tolist(),
        "answer": ["yes" if x > 0.3 else "no" for x in noisy],
        "tier_id": tier.tolist(),
        "tier": [TIERS[i] for i in tier],
        "spend": (noisy / 3 + 0.3).round(3).tolist(),
        "returns": (np.log1p(visits) / 2 - position[:, 1] / 4).round(3).tolist(),
    }
