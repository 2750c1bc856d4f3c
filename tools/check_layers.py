"""Checks that includes point downward, in the order of the layers in src/CMakeLists.txt."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^\s*#\s*include (["<])(.+)[">]')
LAYERS = [*re.findall(r"^reckon_layer\((\w+)", (ROOT / "src/CMakeLists.txt").read_text(), re.MULTILINE), "cli"]
ATEN_LAYERS = {"tensor", "ops", "device", "cuda"}
# These show that the public interface is enough. Of the rest they take only the wording of errors.
TOOLKITS = {"recommenders", "gan", "timeseries"}


def layer_of(name: str) -> int:
    """The depth of "graph/node.h" or "reckon/graph/tensor.h". The umbrella header lies just under the command."""
    folder = name.removeprefix("reckon/").split("/")[0]
    return LAYERS.index(folder) if folder in LAYERS else len(LAYERS) - 1


def fault(name: str, included: str, *, is_ours: bool) -> str | None:
    if name.startswith("reckon/") and not (included.startswith("reckon/") or re.fullmatch(r"\w+", included)):
        return "a public header includes only public headers and the standard library"
    if is_ours and layer_of(included) > layer_of(name):
        return "a layer includes only those listed before it"
    layer = name.split("/")[0]
    if layer in TOOLKITS and is_ours and not included.startswith(("reckon/", f"{layer}/", "base/messages.h")):
        return "a toolkit is written on the public headers, as a user's would be"
    if included.startswith(("ATen/", "c10/", "torch/", "tensor/aten.h")) and layer not in ATEN_LAYERS:
        return "ATen is slow to compile, and stays in tensor/, ops/, device/ and cuda/"
    return None


def faults() -> Iterator[str]:
    for top in (ROOT / "include", ROOT / "src"):
        for path in sorted([*top.rglob("*.h"), *top.rglob("*.cc")]):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                match = INCLUDE.match(line)
                if match and (rule := fault(str(path.relative_to(top)), match[2], is_ours=match[1] == '"')):
                    yield f"{path.relative_to(ROOT)}:{number}: {match[2]}: {rule}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
