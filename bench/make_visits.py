"""Prints a seeded log of visits: label, user and item, tab-separated.

usage: make_visits.py ROWS SEED > visits.tsv

There are 10 million users and 2 million items, and each is met in inverse proportion to its rank. The label depends on
both, by a rule that does not change with SEED.
"""

import sys

import numpy as np

from make_clicks import CHUNK_ROWS, effect, scramble

SIZES = [10_000_000, 2_000_000]


def chunk(rng: np.random.Generator, rows: int) -> str:
    ids = [scramble(np.floor(size ** rng.random(rows)), field) for field, size in enumerate(SIZES)]
    logit = -1 + 2 * sum(map(effect, ids))
    labels = rng.random(rows) < 1 / (1 + np.exp(-logit))
    columns = (labels.tolist(), *(each.tolist() for each in ids))
    return "".join(f"{label:d}\t{user:08x}\t{item:08x}\n" for label, user, item in zip(*columns, strict=True))


def main(rows: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    for start in range(0, rows, CHUNK_ROWS):
        sys.stdout.write(chunk(rng, min(CHUNK_ROWS, rows - start)))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]))
