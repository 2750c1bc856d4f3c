"""Trains a churn model on a generated table, and compares it with the rule that made the table.

Usage: python demo.py PATH_TO_RECKON OUTPUT_DIR
"""

import csv
import json
import math
import os
import random
import shlex
import shutil
import subprocess
import sys
from dataclasses import asdict, dataclass, fields
from pathlib import Path

PLAN_FEES = {"basic": 20, "family": 45, "business": 80}
REGIONS = ["north", "south", "east", "west", "coast", "hills", "islands", "capital"]
UNDERCUT = {("basic", "north"), ("basic", "islands"), ("family", "coast"), ("family", "east"), ("business", "capital")}


@dataclass(frozen=True)
class Customer:
    id: str
    months: int
    monthly_fee: float
    support_calls: int
    satisfaction: int | None
    plan: str
    region: str

    @classmethod
    def draw(cls, rng: random.Random) -> "Customer":
        plan = rng.choice(list(PLAN_FEES))
        return cls(
            id=f"C{rng.randrange(10**7):07}",
            months=int(rng.expovariate(1 / 24)),
            monthly_fee=round(PLAN_FEES[plan] * rng.lognormvariate(0, 0.25), 2),
            support_calls=int(rng.expovariate(1 / 2)),
            satisfaction=rng.randint(1, 5) if rng.random() < 0.9 else None,
            plan=plan,
            region=rng.choice(REGIONS),
        )

    def churn_probability(self) -> float:
        """The rule. No model can beat it, but by luck."""
        logit = (
            -0.6 * math.log1p(self.months)
            + 2.0 * math.log(self.monthly_fee / PLAN_FEES[self.plan])
            + 0.8 * math.log1p(self.support_calls)
            - 0.5 * ((self.satisfaction or 3) - 3)
            + (2.0 if (self.plan, self.region) in UNDERCUT else -0.6)
        )
        return 1 / (1 + math.exp(-logit))


def write_table(path: Path, rows: int, seed: int, *, labelled: bool = True) -> list[tuple[float, bool]]:
    """Returns each row's true probability and outcome."""
    rng = random.Random(seed)
    names = [field.name for field in fields(Customer)] + (["churned"] if labelled else [])
    truth = []
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, names, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        for _ in range(rows):
            customer = Customer.draw(rng)
            probability = customer.churn_probability()
            churned = rng.random() < probability
            writer.writerow(asdict(customer) | {"churned": "yes" if churned else "no"})
            truth.append((probability, churned))
    return truth


def best_metrics(truth: list[tuple[float, bool]]) -> dict[str, float]:
    stayed = ordered_pairs = 0
    for _, churned in sorted(truth):
        ordered_pairs += stayed if churned else 0
        stayed += not churned
    return {
        "auc": ordered_pairs / (stayed * (len(truth) - stayed)),
        "accuracy": sum((p > 0.5) == churned for p, churned in truth) / len(truth),
        "average_loss": -sum(math.log(p if churned else 1 - p) for p, churned in truth) / len(truth),
    }


def shown(*words: str | Path) -> str:
    """A command as it would be typed in the working directory."""

    def spell(path: Path) -> str:
        relative = os.path.relpath(path)
        return str(path) if relative.startswith("..") else relative if "/" in relative else f"./{relative}"

    return shlex.join(spell(word) if isinstance(word, Path) else word for word in words)


def run(*words: str | Path) -> str:
    print(f"\n$ {shown(*words)}", flush=True)
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return done.stdout


def main(reckon: Path, folder: Path) -> None:
    job, model, new = folder / "job.yaml", folder / "model", folder / "new.csv"
    folder.mkdir(parents=True, exist_ok=True)
    job.write_text(Path(__file__).with_name("job.yaml").read_text())
    shutil.rmtree(model, ignore_errors=True)
    train = write_table(folder / "train.csv", 50_000, seed=1)
    test = write_table(folder / "test.csv", 10_000, seed=2)
    unseen = write_table(new, 5, seed=3, labelled=False)
    print(f"Generated {len(train):,} customers to train on and {len(test):,} to test on, in {shown(folder)}.")

    metrics = json.loads(run(reckon, "train", job, "--model-dir", model, "--json"))
    print(f"Trained on {metrics['train_examples']:,} examples, {metrics['examples_per_sec']:,.0f} a second.\n")
    print(f"{'':14}{'model':>8}{'best possible':>16}")
    for name, best in best_metrics(test).items():
        print(f"{name:14}{metrics[name]:8.4f}{best:16.4f}")

    predictions = run(reckon, "predict", model, "--data", new, "--keep", "id", "--keep", "plan", "--keep", "region")
    print(f"{'id':10}{'plan':10}{'region':10}{'churns':8}{'probability':>12}{'true probability':>18}")
    for row, (true, _) in zip(csv.DictReader(predictions.splitlines()), unseen, strict=True):
        customer = f"{row['id']:10}{row['plan']:10}{row['region']:10}"
        print(f"{customer}{row['classes']:8}{float(row['probabilities_1']):12.3f}{true:18.3f}")

    shallow = ("--set", "model.dnn_feature_columns=[]")
    print("\nTry next:")
    for purpose, command in {
        "See what it has learned": shown(reckon, "report", model),
        "Train for ten more epochs": shown(reckon, "train", job, "--model-dir", model, "--set", "train.epochs=50"),
        "See what the deep part adds": shown(reckon, "train", job, "--model-dir", folder / "wide-model", *shallow),
        "Infer a job, as for a table of your own": shown(reckon, "init", folder / "train.csv", "--label", "churned"),
    }.items():
        print(f"  # {purpose}\n  {command}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute())
