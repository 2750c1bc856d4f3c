"""usage: python -m reckon [--v1 | --v2] (SCRIPT | -m MODULE) [ARGS]

Runs a script as it is, with Reckon standing in for `tensorflow`, in the processes that it starts too.

  --v1  `tensorflow` is TensorFlow 1: tf.compat.v1, building a graph.
  --v2  `tensorflow` is TensorFlow 2.15.

With neither, a script that uses a name which only TensorFlow 1 has, such as tf.placeholder or tf.contrib, gets that.
"""

import ast
import importlib.util
import os
import runpy
import sys
from pathlib import Path

from reckon._framework.log import NOTICE, logger
from reckon._framework.namespace import V1, load

STAND_IN = str(Path(__file__).parent / "_stand_in")
SHARED_BY_BOTH = {"compat", "core", "python", "__version__"}


def is_v1_only(name: str) -> bool:
    def has(module: str) -> bool:
        return name in vars(load(module)).get("__all__", ()) or load(f"{module}.{name}") is not None

    return name == "contrib" or (name not in SHARED_BY_BOTH and has(V1) and not has("reckon"))


def v1_name_in(script: Path) -> str | None:
    """The first name of only TensorFlow 1 that the script takes from `tensorflow` itself."""
    try:
        nodes = list(ast.walk(ast.parse(script.read_bytes())))
    except SyntaxError:
        return None  # Running it says where.
    imports = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    roots = {alias.asname or alias.name for alias in imports if alias.name == "tensorflow"}
    paths = [alias.name for alias in imports] + [
        node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)
    ]
    used = [path.split(".")[1] for path in paths if path.startswith("tensorflow.")]
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in roots:
            used.append(node.attr)
    # A script that knows of tf.compat.v1 was written for TensorFlow 2, whatever else it tries.
    if "compat" in used and "v1" in {getattr(node, "attr", "") for node in nodes}:
        return None
    return next(filter(is_v1_only, used), None)


def source_of(module: str) -> Path:
    """Found without importing its package, which may import `tensorflow` before we know which one it means."""
    top, *inner = module.split(".")
    found = importlib.util.find_spec(top)
    if found is None or not found.submodule_search_locations:
        return Path((found and found.origin) or module)
    return Path(next(iter(found.submodule_search_locations)), *(inner or ["__main__"])).with_suffix(".py")


def main(arguments: list[str]) -> None:
    version = arguments.pop(0)[-1] if arguments[:1] in (["--v1"], ["--v2"]) else None
    is_module = arguments[:1] == ["-m"]
    arguments = arguments[is_module:]
    if not arguments or arguments[0].startswith("-"):
        asked = arguments[:1] in (["-h"], ["--help"])
        print(__doc__.strip(), file=sys.stdout if asked else sys.stderr)
        sys.exit(0 if asked else 2)

    sys.path.insert(1, STAND_IN)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STAND_IN, os.environ.get("PYTHONPATH")]))
    script = Path(arguments[0])
    if is_module:
        script = source_of(arguments[0])
    elif not script.exists():
        print(f"error: {script} does not exist.", file=sys.stderr)
        sys.exit(2)
    if version is None and script.is_file() and (name := v1_name_in(script)):
        logger.log(NOTICE, f"{script.name} uses tf.{name}, so it runs as under TensorFlow 1. --v2 turns that off.")
        version = "1"
    os.environ["RECKON_TF_VERSION"] = version or "2"

    sys.argv = arguments
    if is_module:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    else:
        sys.path[0] = str(script.resolve().parent)
        runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1:])
