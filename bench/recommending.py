"""DeepFM and DCN-v2 beside Wide & Deep, on a click log whose label depends on a pair of ids."""

import json
from collections.abc import Iterable
from dataclasses import replace

import measure
import report
from report import Target
from workloads import Workload

TF_AUC = 0.706  # Of clicks.yaml, in TensorFlow 2.15.
BASELINE = "Wide & Deep"


def compare(clicks: Workload, rounds: Iterable[int]) -> list[str]:
    """Each round has another seed."""
    pairs = replace(clicks, name="clicks_pairs")
    deep = {key: clicks.job()["model"][f"dnn_{key}"] for key in ("feature_columns", "hidden_units", "optimizer")}
    commands = {BASELINE: clicks.command()}
    for name, kind in (("DeepFM", "deep_fm_classifier"), ("DCN-v2", "dcn_classifier")):
        commands[name] = pairs.command(f"model.type={kind}")
        commands[f"{name}, with the columns and optimizer of Wide & Deep's network"] = clicks.command(
            f"model={json.dumps(deep | {'type': kind})}"
        )
    commands["DCN-v2 of rank 32"] = pairs.command("model.type=dcn_classifier", "model.projection_dim=32")

    runs: dict[str, list[measure.Figures]] = {name: [] for name in commands}
    for seed, _ in enumerate(rounds, 1):
        for name, command in commands.items():
            runs[name].append(measure.train([*command, f"--set=run.tf_random_seed={seed}", "--set=export=false"]))

    print(f"\nrecommending: one epoch of {clicks.source}, at batch 512\n")
    target = Target(max(TF_AUC, report.median_of(runs[BASELINE], "auc")), at_least=True)
    rows, missed = [["", "AUC", "Examples per second", f"AUC {target}"]], []
    for name, figures in runs.items():
        auc, rate = (report.median_of(figures, key) for key in ("auc", "examples_per_sec"))
        if name != BASELINE and auc < target.bound:
            missed.append(name)
        verdict = "" if name == BASELINE else "MISSED" if name in missed else "met"
        rows.append([name, f"{auc:.4f}", f"{rate:,.0f}", verdict])
    report.print_table(rows)
    return missed
