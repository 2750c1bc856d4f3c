"""The machine's limit for a network: how fast each library does its matrix products, and nothing else.

A multiplier is a program whose arguments are products, such as 512,429,256,NT: the rows, the inner size, the columns,
and whether each operand is stored transposed. For each line of its input, which names a library, it does all of them
over and over, and prints how many times a second.
"""

import contextlib
import functools
import itertools
import os
import subprocess
import sys
from collections.abc import Callable, Iterator

import measure
from workloads import BIN, HERE, peer_python


def _products(batch_size: int, widths: list[int], fixed_inputs: int) -> list[str]:
    """For each layer: its output, its weights' gradient, and the gradient of the inputs that need one."""
    products = []
    for layer, (inputs, units) in enumerate(itertools.pairwise(widths)):
        learned = inputs - (fixed_inputs if layer == 0 else 0)
        products += [f"{batch_size},{inputs},{units},NN", f"{inputs},{batch_size},{units},TN"]
        products += [f"{batch_size},{units},{learned},NT"]
    return products


@contextlib.contextmanager
def multipliers(batch_size: int, widths: list[int], fixed_inputs: int) -> Iterator[Callable[[], dict[str, float]]]:
    """Gives a function that measures the examples per second of each library, on all cores and as a copy on each."""
    programs: list[tuple[measure.Command, list[str]]] = [
        ([BIN / "products"], ["Reckon's kernels"]),
        ([peer_python(), HERE / "peer_products.py"], ["PyTorch's MKL", "PyTorch's oneDNN", "JAX"]),
        ([sys.executable, HERE / "peer_products.py"], ["NumPy's OpenBLAS"]),
    ]
    cores = os.sched_getaffinity(0)
    with contextlib.ExitStack() as running:

        def start(command: measure.Command, allowed: set[int]) -> subprocess.Popen[str]:
            process = subprocess.Popen(
                [*command, *_products(batch_size, widths, fixed_inputs)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                preexec_fn=functools.partial(os.sched_setaffinity, 0, allowed),  # Each sizes its pool by this.
            )
            return running.enter_context(process)

        teams: dict[str, tuple[str, list[subprocess.Popen[str]]]] = {}
        for command, libraries in programs:
            forms = {"all cores": [start(command, cores)], "a copy on each core": [start(command, {i}) for i in cores]}
            teams |= {f"{name}, {form}": (name, team) for name in libraries for form, team in forms.items()}
        for name, team in teams.values():
            _ask(name, team)  # Loads and warms the library, so that the copies later start together.
        yield lambda: {title: batch_size * _ask(name, team) for title, (name, team) in teams.items()}


def _ask(library: str, team: list[subprocess.Popen[str]]) -> float:
    for process in team:
        print(library, file=process.stdin, flush=True)
    answers = [process.stdout.readline() for process in team if process.stdout]
    if not all(answers):
        sys.exit(f"The products of {library} failed.")
    return sum(map(float, answers))
