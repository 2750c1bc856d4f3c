# shellcheck shell=bash
# Runs the main job with an installed Reckon, as a user would: in a new folder under $work, with nothing activated.
# The projects and the C++ program are those of docs/install.md.
: "${root:?}" "${work:?}"

bare() { env -i HOME="$work" PATH=/usr/bin:/bin "$@"; }

fail() {
  echo "error: $*" >&2
  exit 1
}

# expect PATTERN COMMAND...: the command succeeds, and prints a line that matches.
expect() {
  local output
  output=$(bare "${@:2}" 2>&1) || fail "${*:2} failed:"$'\n'"$output"
  grep -qE -- "$1" <<<"$output" || fail "${*:2} did not print $1:"$'\n'"$output"
}

# docs_block LANGUAGE N: the Nth such block of the page, from 1.
docs_block() {
  awk -v fence="\`\`\`$1" -v wanted="$2" '/^```/ { inside = $0 == fence && ++count == wanted; next } inside' \
    "$root/docs/install.md"
}

# Customers churn if they are over 60 or on the basic plan.
enter_new_folder() {
  cd "$(mktemp -d "$work/job.XXXXXX")" || exit
  awk 'BEGIN {
    split("basic family business", plans)
    print "age,plan,churned"
    for (row = 0; row < 2000; ++row) {
      age = 20 + row * 7 % 61
      print age "," plans[row % 3 + 1] "," (age > 60 || row % 3 == 0 ? "yes" : "no")
    }
  }' >train.csv
  cp "$root/tests/formats/kinds.parquet" .
}

learned='^accuracy +(0\.9|1)'

# check_command PREFIX
check_command() (
  local reckon=$1/bin/reckon
  enter_new_folder
  expect '^modules +grpc, mpi, parquet' "$reckon" --version
  expect "$learned" "$reckon" train train.csv --label churned --model-dir model
  expect "$learned" "$reckon" evaluate model --data train.csv
  expect '^exports/[0-9]+$' "$reckon" export model --to exports
  expect '^basic,.*yes' "$reckon" predict exports --data train.csv --keep plan
  expect '^rows +3$' "$reckon" inspect kinds.parquet
  expect "$learned" "$reckon" launch train.csv --label churned --model-dir cluster
  expect 'model-dir' cat "$1"/share/{bash-completion/completions/reckon,zsh/site-functions/_reckon} \
    "$1/share/fish/vendor_completions.d/reckon.fish"
)

# build_project N [CMAKE_ARGUMENT...]: builds the page's Nth project in $work/project, fetching from $work/source.
build_project() {
  rm -rf "$work/project"
  mkdir "$work/project"
  docs_block cmake "$1" | sed "s|/path/to/reckon|$work/source|" >"$work/project/CMakeLists.txt"
  docs_block cpp 1 >"$work/project/main.cc"
  cmake -S "$work/project" -B "$work/project/build" -G Ninja --log-level=WARNING "${@:2}"
  cmake --build "$work/project/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

check_program() (
  enter_new_folder
  expect "$learned" "$work/project/build/churn" train.csv churned
  rm -r model
  for copy in {1..9}; do cp kinds.parquet "kinds-$copy.parquet"; done
  expect '^accuracy' "$work/project/build/churn" 'kinds*.parquet' flag
)

# check_script PREFIX
check_script() (
  enter_new_folder
  cp "$root/tests/install/churn.py" .
  expect "$learned" "$1/bin/python" churn.py
  expect '^[0-9.]+$' "$1/bin/python" -c 'from importlib.metadata import version; print(version("reckon"))'
)
