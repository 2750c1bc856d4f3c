"""Prints a seeded table with a header: a label, and then fields that are in turn numbers and categories.

usage: make_wide.py ROWS FIELDS SEED > wide.csv

The label depends on the first few fields alone, so a table of any width is as easy to learn.
"""

import sys

import numpy as np

CATEGORIES = 20


def main(rows: int, fields: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    print("label", *(f"n{i},c{i}" for i in range(fields // 2)), sep=",")
    for _ in range(rows):
        numbers, categories = rng.normal(size=fields // 2), rng.integers(CATEGORIES, size=fields // 2)
        label = numbers[0] - numbers[1] + categories[0] % 2 + rng.logistic() > 0.5
        print(
            int(label), *(f"{n:.3f},v{c}" for n, c in zip(numbers.tolist(), categories.tolist(), strict=True)), sep=","
        )


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
