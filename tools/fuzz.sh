# shellcheck shell=bash
# ./run fuzz, which sources this with its arguments.
: "${root:?}"

fuzz_usage() {
  cat <<'TEXT'
usage: ./run fuzz [NAME...] [--seconds N]

Runs libFuzzer under ASan and UBSan on each target of tests/fuzz/, or on those named, one on each core at a time.
Each gets N seconds, by default 60. It goes on from the inputs that build/fuzz/NAME/ has kept from earlier runs.

A target that finds a bug prints its report, and the file with which to repeat it:
  build/address/bin/reckon_fuzz NAME FILE
TEXT
}

seconds=60 names=()
while (($#)); do
  case $1 in
    --seconds) seconds=${2:-} && shift ;;
    -h | --help) fuzz_usage && exit ;;
    *) names+=("$1") ;;
  esac
  shift || true
done
if [[ ! $seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "error: --seconds is \"$seconds\"; it must be a whole number above 0." >&2
  exit 2
fi

# shellcheck disable=SC2034 # build reads it
preset=address
build reckon_fuzz
program=$root/build/address/bin/reckon_fuzz
mapfile -t known < <("$program")
((${#names[@]})) || names=("${known[@]}")
for name in "${names[@]}"; do
  if [[ " ${known[*]} " != *" $name "* ]]; then
    echo "error: there is no target \"$name\". The targets are ${known[*]}." >&2
    exit 2
  fi
done

# Most targets write a file for each input.
TMPDIR=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
# To see a use after return, ASan sweeps its own stack after each exception. That takes two thirds of `csv`'s time.
export ASAN_OPTIONS=allow_addr2line=1:detect_stack_use_after_return=0

fuzz_one() {
  local corpus=$root/build/fuzz/$1
  mkdir -p "$corpus"
  if ! "$program" "$1" "$corpus" -max_total_time="$seconds" -timeout=20 -malloc_limit_mb=256 -print_funcs=0 \
    -artifact_prefix="$corpus-" >"$corpus.log" 2>&1; then
    grep -av '^#[0-9]\|^INFO: ' "$corpus.log" >&2
    echo "$1 found a bug."
    return 1
  fi
  awk -v name="$1" '$2 == "DONE" { printf "%-10s %9d inputs, %6d edges\n", name, substr($1, 2), $4 }' "$corpus.log"
}

export -f fuzz_one
export root program seconds
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "${names[@]}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz_one "$1"' fuzz || exit 1
