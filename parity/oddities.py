"""A seeded table of awkward values for feature columns."""

import string

import numpy as np

from jobs import Table

COLOURS = ["red", "green", "blue", "grün", "青"]
CODES = [7, 0, -5, 2**40, 42]
EDGES = [-1.5, 0, 0.1, 10, 16777220]
ROWS = 300


def oddities() -> Table:
    rng = np.random.default_rng(1)

    def draw(values: list[object], count: int = ROWS) -> list[object]:
        return [values[i] for i in rng.integers(len(values), size=count)]

    def lists(values: list[object]) -> list[list[object]]:
        return [draw(values, count) for count in rng.integers(5, size=ROWS)]

    colours: list[object] = [*COLOURS, "Red", "mauve", "teal", "-1", "a,b", 'a "b"']
    codes: list[object] = [*CODES, -1, -2, 1, 99, 2**63 - 1, -(2**63)]
    edges = np.array(EDGES, np.float32)
    around_edges = [*EDGES, *np.nextafter(edges, np.float32("inf")), *np.nextafter(edges, np.float32("-inf"))]
    numbers: list[object] = [*around_edges, -0.0, 16777219, 1e30, -1e30, None]
    tags, colour = lists(colours), draw([*colours, None])
    return {
        # The fingerprint has other code for up to 3, 7, 16, 32 and 64 bytes, and beyond that for each 64.
        "text": ["".join(map(str, draw([*string.ascii_letters], length))) for length in range(ROWS)],
        "unicode": ["".join(map(str, draw([*"aéßж中😀"], length % 40))) for length in range(ROWS)],
        "colour": colour,
        "colour_weight": [None if cell is None else rng.choice([-2, 0.25, 1, 3]) for cell in colour],
        "tags": tags,
        "tag_weights": [draw([-1.5, 0, 0.5, 1, 2], len(row)) for row in tags],
        "code": draw([*codes, None]),
        "codes": lists(codes),
        "digit": draw([*range(-3, 10), None]),
        "digits": lists([*range(-3, 10)]),
        "number": draw(numbers),
        "count": draw([0, 10, 9, -2, 16777218, 16777219, None]),
        "point": [draw(numbers, 3) for _ in range(ROWS)],
        "matrix": rng.normal(size=(ROWS, 6)).round(2).tolist(),
        **{name: draw([-2.5, 0, 0.5, 1, 3, None]) for name in ["Z", "a10", "a2", "aB", "a_b", "b", "é x"]},
    }
