"""Prints a seeded click log in Criteo's layout: label, 13 counts, 26 hex ids, tab-separated, with empty cells.

usage: make_clicks.py ROWS SEED > clicks.tsv

Ids follow a power law, with table sizes from 3 to 10 million. The label depends on single ids, on counts and on one
pair of ids, by a rule that does not change with SEED, so two seeds give a training and an evaluation file.
"""

import sys

import numpy as np

SIZES = [
    *(1500, 600, 10_000_000, 2_000_000, 300, 24, 12_000, 600, 3, 90_000, 5700, 8_000_000, 3200),
    *(27, 15_000, 5_000_000, 10, 5600, 2200, 4, 7_000_000, 18, 15, 280_000, 100, 140_000),
]
CHUNK_ROWS = 50_000


def scramble(values: np.ndarray, salt: int) -> np.ndarray:
    mixed = (values.astype(np.uint64) + np.uint64(salt * 1_000_003)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(32)).astype(np.uint32)


def effect(ids: np.ndarray) -> np.ndarray:
    return ids / 2.0**31 - 1.0


def chunk(rng: np.random.Generator, rows: int) -> str:
    counts = np.floor(rng.lognormal(1.0, 1.5, (13, rows))).astype(np.int64)
    ranks = [np.floor((size + 1) ** (rng.random(rows) ** 1.5)).astype(np.int64) for size in SIZES]
    ids = [scramble(rank, field) for field, rank in enumerate(ranks)]
    logit = -1.6 + 0.35 * sum(effect(i) for i in ids) + 0.4 * np.log1p(counts[0]) - 0.3 * np.log1p(counts[5])
    logit += 2.0 * effect(ids[5]) * effect(ids[13])
    cells = [(rng.random(rows) < 1 / (1 + np.exp(-logit))).astype(int).astype(str)]
    cells += [np.where(rng.random(rows) < 0.2, "", c.astype(str)) for c in counts]
    cells += [np.where(rng.random(rows) < 0.05, "", np.char.mod("%08x", i)) for i in ids]
    return "".join("\t".join(row) + "\n" for row in zip(*(c.tolist() for c in cells), strict=True))


def main(rows: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    for start in range(0, rows, CHUNK_ROWS):
        sys.stdout.write(chunk(rng, min(CHUNK_ROWS, rows - start)))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]))
