"""Runs clang-tidy on the project's sources, skipping those that passed before and have not changed since.

usage: tidy.py BUILD_DIR [SOURCE...]
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^\s*#\s*include ["<](.+)[">]', re.MULTILINE)
DOC_COMMENT = re.compile(rb"^ */// (?!.*NOLINT).*\n", re.MULTILINE)  # No check reads them.
PRECOMPILED = re.compile(r" -Winvalid-pch -include \S+")  # Clang cannot read GCC's.


@functools.cache
def direct_includes(source: Path) -> list[Path]:
    """The project's files that `source` includes; a generated header stands for its .proto file."""
    names = [name.replace(".pb.h", ".proto") for name in INCLUDE.findall(source.read_text())]
    folders = [source.parent, ROOT / "include", ROOT / "src", ROOT / "tests"]
    return [folder / name for name in names for folder in folders if (folder / name).is_file()]


def digest(source: Path, command: str) -> str:
    """Changes with the source's code, its headers', its flags, the checks or the environment (named in `command`)."""
    files, pending = {ROOT / ".clang-tidy"}, [source]
    while pending:
        if (file := pending.pop()) not in files:
            files.add(file)
            pending += direct_includes(file)
    code = [DOC_COMMENT.sub(b"///\n", file.read_bytes()) for file in sorted(files)]
    return hashlib.sha256(b"\0".join([command.replace(str(ROOT), "").encode(), *code])).hexdigest()


def unbatched(entry: dict[str, str]) -> list[dict[str, str]]:
    """A command for each source of a unity build's batch, so that none can lean on another's includes."""
    batch = Path(entry["file"])
    sources = INCLUDE.findall(batch.read_text()) if batch.parent.name == "Unity" else [str(batch)]
    command = PRECOMPILED.sub("", entry["command"])
    return [
        {**entry, "file": source, "command": re.sub(r" -o \S+", "", command).replace(str(batch), source)}
        for source in sources
    ]


def main(build: Path, only: list[Path]) -> int:
    passed = Path(os.environ.get("RECKON_CACHE", build)) / "tidy"
    passed.mkdir(parents=True, exist_ok=True)
    entries = [each for entry in json.loads((build / "compile_commands.json").read_text()) for each in unbatched(entry)]
    database = build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(entries))
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    sources = only or [source for source in commands if not source.is_relative_to(build)]
    # The commands are GCC's: it has warnings that clang lacks, and finds the environment's headers unasked.
    extra = ["-Wno-unknown-warning-option", "-Wno-error", f"-isystem{sys.prefix}/include"]
    flags = [f"--extra-arg={flag}" for flag in extra]

    def check(source: Path) -> bool:
        stamp = passed / digest(source, commands[source])
        if stamp.exists():
            return True
        command = ["clang-tidy", "--quiet", "-p", str(database), *flags, str(source)]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode == 0:
            stamp.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(check, sources)).count(False)
    print(f"clang-tidy: {len(sources)} files, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), [Path(name).resolve() for name in sys.argv[2:]]))
