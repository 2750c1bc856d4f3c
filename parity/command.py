"""The `reckon` command, run as a user runs it."""

import json
import subprocess
from pathlib import Path

import numpy as np
import yaml

from jobs import Arrays, Settings

PROGRAM = Path(__file__).resolve().parent.parent / "build/release/bin/reckon"
OWN_METRICS = {"auc_exact", "mae", "r2", "rmse"}


class Reckon:
    """Reckon, running `job` in the model folder `folder`."""

    def __init__(self, job: Settings, folder: str) -> None:
        self.job, self.folder = job, folder

    def train(self) -> None:
        """Trains to `max_steps`, then evaluates."""
        self._run("train", self._job_file(), "--model-dir", self.folder)

    def evaluate(self) -> Arrays:
        """The metrics that TensorFlow has too."""
        return {key: x for key, x in self.evaluate_all().items() if key not in {*OWN_METRICS, "eval_examples"}}

    def evaluate_all(self) -> Arrays:
        (result,) = self._run("evaluate", self.folder, "--job", self._job_file())
        return result

    def predict(self) -> Arrays:
        rows = self._run("predict", self.folder, "--job", self._job_file(), "--data", self.job["data"]["eval"])
        return {key: np.array([row[key] for row in rows]) for key in rows[0]}

    def export(self, base: str) -> str:
        (result,) = self._run("export", self.folder, "--job", self._job_file(), "--to", base)
        return str(result["export_dir"])

    def _job_file(self) -> str:
        path = Path("job.yaml")
        path.write_text(yaml.safe_dump(self.job, allow_unicode=True), encoding="utf-8")
        return str(path)

    @staticmethod
    def _run(*arguments: str) -> list[Settings]:
        result = subprocess.run([PROGRAM, *arguments, "--json"], capture_output=True, encoding="utf-8", timeout=120)
        if result.returncode != 0:
            raise RuntimeError(f"reckon {' '.join(arguments)} exited with {result.returncode}:\n{result.stderr}")
        return [json.loads(line) for line in result.stdout.splitlines()]
