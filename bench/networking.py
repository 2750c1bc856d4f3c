"""A ResNet and a BERT as custom model functions, beside TensorFlow and eager PyTorch in each of their usual forms."""

import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass

import measure
import report
import scripting
from measure import Figures
from report import Target
from workloads import BIN, HERE, peer_python

SECONDS = 3
AHEAD = Target(1, at_least=True, relative=True)


@dataclass(frozen=True)
class Network:
    title: str
    name: str
    width: int
    batch_size: int

    def sides(self, folder: str) -> dict[str, tuple[measure.Command, dict[str, str] | None]]:
        """The command and the environment of each."""
        arguments = [self.name, str(self.width), str(self.batch_size), str(SECONDS)]
        script: measure.Command = [HERE / "tf_steps.py", *arguments]
        styles = {"": []} if self.name == "resnet" else {", plain ops": [], ", Keras' layers": ["--keras"]}
        layouts = {"": [], ", channels last": ["--channels-last"]} if self.name == "resnet" else {"": []}
        python, with_package = scripting.python()

        sides: dict[str, tuple[measure.Command, dict[str, str] | None]] = {
            "Reckon": ([BIN / "gpu_steps", *arguments, "cpu:0", folder], None)
        }
        for style, flags in styles.items():
            sides[f"Reckon, TensorFlow's script{style}"] = [python, "-m", "reckon", *script, *flags], with_package
        for style, flags in styles.items():
            for title, switch in {"with": "1", "without": "0"}.items():
                environment = {**os.environ, "TF_ENABLE_ONEDNN_OPTS": switch}
                sides[f"TensorFlow 2.15{style}, {title} oneDNN"] = [sys.executable, *script, *flags], environment
        for layout, flags in layouts.items():
            sides[f"PyTorch{layout}"] = [peer_python(), HERE / "torch_steps.py", *arguments, *flags], None
        return sides


NETWORKS = [
    Network("ResNet-20 on pictures of 32 by 32", "resnet", width=16, batch_size=64),
    Network("BERT-tiny on 128 words", "bert", width=128, batch_size=32),
]


def compare(rounds: Iterable[int]) -> list[str]:
    runs: dict[Network, dict[str, list[Figures]]] = {network: {} for network in NETWORKS}
    for _ in rounds:
        for network, sides in runs.items():
            with tempfile.TemporaryDirectory() as folder:
                for side, (command, environment) in network.sides(folder).items():
                    rate = measure.run(command, environment)["steps_per_sec"] * network.batch_size
                    sides.setdefault(side, []).append({"examples_per_sec": rate})

    missed = []
    for network, sides in runs.items():
        print(f"\nnetworks: training {network.title}, at batch {network.batch_size}\n")
        targets = {side: AHEAD for side in sides if not side.startswith("Reckon")}
        missed += [f"{network.name} against {side}" for side in report.print_race(sides, "examples_per_sec", targets)]
    return missed
