"""Prints a seeded table of 20 measurements with six significant digits, without a header.

usage: make_floats.py ROWS SEED > floats.csv
"""

import sys

import numpy as np


def main(rows: int, seed: int) -> None:
    np.savetxt(sys.stdout, np.random.default_rng(seed).normal(size=(rows, 20)) * np.logspace(-1, 3, 20), "%.6g", ",")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]))
