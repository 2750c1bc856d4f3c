"""Packs the libraries that Reckon needs besides PyTorch, for a machine without a network. gpu_check.sh unpacks them.

usage: gpu_kit.py ARCHIVE, inside the environment of environment.yml
"""

import json
import sys
import tarfile
from pathlib import Path

# With the C++ runtime that they were built for, which is newer than most systems' own.
PACKAGES = """cli11 cpp-httplib fast_float fmt gtest leveldb libabseil libcrc32c libgcc libhwy libprotobuf libre2-11
libstdcxx libzlib nlohmann_json re2 snappy yaml-cpp zlib"""


def main(archive: Path) -> None:
    prefix = Path(sys.prefix)
    records = [json.loads(path.read_text()) for path in (prefix / "conda-meta").glob("*.json")]
    files = {record["name"]: record["files"] for record in records}
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz", compresslevel=6) as kit:
        for package in PACKAGES.split():
            for name in files[package]:
                kit.add(prefix / name, name)
    print(f"Packed {archive} ({archive.stat().st_size / 2**20:.0f} MiB). Take it along, and run ./run gpu-check there.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
