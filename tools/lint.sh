#!/usr/bin/env bash
# Every static check, cheapest first. ./run lint calls it from the repository's root, inside the environment.
set -euo pipefail

folders=(include src python tests bench examples parity tools)
mapfile -t cpp < <(find "${folders[@]}" -name '*.h' -o -name '*.cc' -o -name '*.proto' | sort)
export RUFF_CACHE_DIR=build/ruff MYPY_CACHE_DIR=build/mypy

if [[ ${1:-} == --fix ]]; then
  clang-format -i "${cpp[@]}"
  ruff check --quiet --fix-only "${folders[@]}"
  ruff format --quiet "${folders[@]}"
  python tools/api_reference.py
fi

clang-format --dry-run --Werror "${cpp[@]}"
shellcheck --external-sources run .ci/run tools/*.sh examples/support/*.sh deploy/*.sh recipe/*.sh tests/install/*.sh
ruff format --check "${folders[@]}"
ruff check "${folders[@]}"
mypy bench examples parity tools tests/install python/reckon
python tools/check_layers.py
python tools/api_reference.py --check
python tools/tidy.py build/release
