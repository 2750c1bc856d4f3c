"""Prints a seeded table in the layout of the UCI census files, to stand in for them in timings.

usage: make_census.py ROWS SEED > adult.data

The label follows a made-up rule that does not change with SEED, so accuracy here says nothing about the real files.
"""

import sys
from pathlib import Path

import numpy as np
import yaml

JOB = Path(__file__).parent / "jobs/census.yaml"
OTHER_CATEGORIES = {
    "occupation": [f"Occupation-{i}" for i in range(15)],
    "race": [f"Race-{i}" for i in range(5)],
    "sex": ["Male", "Female"],
    "native_country": [f"Country-{i}" for i in range(42)],
}


def main(rows: int, seed: int) -> None:
    job, rng = yaml.safe_load(JOB.read_text()), np.random.default_rng(seed)
    fields = {
        "age": rng.integers(17, 80, rows),
        "fnlwgt": rng.integers(20_000, 500_000, rows),
        "education_num": rng.integers(1, 17, rows),
        "capital_gain": rng.integers(100, 15_000, rows) * (rng.random(rows) < 0.08),
        "capital_loss": rng.integers(100, 3000, rows) * (rng.random(rows) < 0.05),
        "hours_per_week": rng.binomial(80, 0.5, rows),
    }
    logit = -4 + fields["age"] / 30 + fields["education_num"] / 12 + fields["capital_gain"] / 4000

    listed = {key: column["vocabulary_list"] for key, column in job["columns"].items() if "vocabulary_list" in column}
    for key, terms in (listed | OTHER_CATEGORIES).items():
        ids = (len(terms) * rng.random(rows) ** 2).astype(int)
        fields[key] = np.array(terms)[ids]
        logit += np.sin(2 * ids) * (key in job["columns"])

    fields["income"] = np.where(rng.logistic(size=rows) < logit, ">50K", "<=50K")
    for row in zip(*(fields[name].astype(str) for name in job["data"]["names"]), strict=True):
        print(", ".join(row))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]))
