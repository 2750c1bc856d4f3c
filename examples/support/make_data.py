"""Writes made-up tables in the layouts of the public files that the examples read.

usage: make_data.py FOLDER
"""

import math
import random
import sys
from collections.abc import Iterable
from pathlib import Path

rng = random.Random(1)


def person() -> str:
    age, hours, gains = rng.randint(17, 75), rng.randint(20, 60), rng.choice([0] * 9 + [rng.randint(500, 12_000)])
    education, occupation, relationship = rng.randrange(16), rng.randrange(14), rng.randrange(6)
    logit = -8 + min(age, 50) / 15 + education / 4 + hours / 25 + gains / 2500 + math.sin(occupation)
    is_rich = rng.random() < 1 / (1 + math.exp(-1.5 * (logit + 2.5 * (relationship == 0))))
    work = f"Occupation-{occupation}, Relationship-{relationship}"
    income = ">50K" if is_rich else "<=50K"
    return f"{age}, ?, 1, Education-{education}, {education}, ?, {work}, ?, ?, {gains}, 0, {hours}, ?, {income}"


def car() -> str:
    make, weight = rng.randrange(12), rng.randint(1600, 3900)
    engine, power = round(weight / 20 + rng.gauss(0, 15)), round(weight / 25 + rng.gauss(0, 15))
    price = round(5 * weight + 30 * engine + 40 * power + 400 * make - 8000 + rng.gauss(0, 1000))
    known = {2: f"make-{make}", 13: weight, 16: engine, 21: power, 25: price}
    return ",".join(str(known[i]) if i in known and rng.random() > 0.01 else "?" for i in range(26))


def house() -> str:
    values = [rng.gauss(0, 1) for _ in range(9)]
    price = 22 + 5 * values[4] + 2 * abs(values[0]) - 3 * values[8] + rng.gauss(0, 2)
    return ",".join(f"{value:.3f}" for value in [*(10 + 3 * value for value in values), price])


def month(index: int) -> str:
    passengers = (100 + 2.6 * index) * (1 - 0.18 * math.cos(index * math.pi / 6) + rng.gauss(0, 0.02))
    return f"{1949 + index // 12}-{index % 12 + 1:02},{passengers:.0f}"


def main(folder: Path) -> None:
    def write(name: str, lines: Iterable[str]) -> None:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f"{line}\n" for line in lines))

    write("census/adult.data", [*(person() for _ in range(10_000)), ""])
    write("census/adult.test", ["|A remark", *(person() + "." for _ in range(5000)), ""])
    write("autos/imports-85.data", (car() for _ in range(205)))
    for part, rows in (("train", 400), ("test", 100)):
        write(f"boston/boston_{part}.csv", [f"{rows},9", *(house() for _ in range(rows))])
    write("timeseries/airline-passengers.csv", ["Month,Passengers", *map(month, range(144))])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
