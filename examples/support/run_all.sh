#!/usr/bin/env bash
# usage: run_all.sh BIN WORK [DATA_DIR]
# Runs each example, from the folder BIN, in an empty folder of its own under WORK.
set -euo pipefail

sources=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$1 work=$2 data=${3:-}
if [[ -z $data ]]; then
  data=$work/data
  python3 "$sources/support/make_data.py" "$data"
elif [[ ! -d $data ]]; then
  echo "error: there is no folder $data. Leave it out to run on generated data." >&2
  exit 2
fi
data=$(cd "$data" && pwd)

failed=()
for source in "$sources"/*.cc; do
  name=$(basename "$source" .cc)
  echo "$name"
  rm -rf "${work:?}/$name"
  mkdir -p "$work/$name"
  (cd "$work/$name" && "$bin/example_$name" "$data") || failed+=("$name")
done

if ((${#failed[@]} > 0)); then
  echo "error: these examples failed: ${failed[*]}" >&2
  exit 1
fi
echo "All passed. Their models and plots are in $work."
