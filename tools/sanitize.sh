# shellcheck shell=bash
# ./run sanitize, which sources this with its arguments.
: "${root:?}"

sanitize_usage() {
  cat <<'TEXT'
usage: ./run sanitize [address | thread] [FILTER]

  address  the C++ tests under AddressSanitizer, LeakSanitizer and UndefinedBehaviorSanitizer
  thread   those in which threads meet, under ThreadSanitizer

Without either, it runs both. FILTER chooses tests as --gtest_filter does, such as 'ServeApi.*'.
It fails if a test does, or if any process reports anything. The reports are kept in build/PRESET/reports/.
TEXT
}

presets=(address thread)
case ${1:-} in
  address | thread) presets=("$1") && shift ;;
  -h | --help) sanitize_usage && exit ;;
esac
if (($# > 1)) || [[ ${1:-} == --* ]]; then
  sanitize_usage >&2
  exit 2
fi
# These preload a library or cap a process's memory, and a sanitizer's runtime bears neither.
filter=${1:--Fault*:Limit*:DatasetDeathTest.*}

sanitize() {
  local target=reckon_tests reports=$root/build/$preset/reports tests status=0
  [[ $preset == thread ]] && target=reckon_thread_tests
  local program=$root/build/$preset/bin/$target
  build "$target"
  rm -rf "$reports"
  mkdir "$reports"
  # A test may hide or expect a child's failure, so each process writes its reports to a file of its own.
  local common="log_path='$reports/report':allow_addr2line=1"
  export ASAN_OPTIONS=$common:allocator_may_return_null=1 UBSAN_OPTIONS=$common:print_stacktrace=1
  export LSAN_OPTIONS="suppressions='$root/tools/leaks.supp':print_suppressions=0"
  # A std::thread that is dropped unjoined aborts. One that is left at an immediate exit is no fault.
  export TSAN_OPTIONS="$common:report_thread_leaks=0:suppressions='$root/tools/races.supp'"
  # Open MPI and UCX would overwrite the code of mmap, which is then the sanitizer's.
  export OMPI_MCA_memory=^patcher OMPI_MCA_osc=^ucx OMPI_MCA_pml=ob1 UCX_MEM_EVENTS=no
  # PMIx would map its shared memory at an address that ThreadSanitizer keeps for itself.
  export PMIX_MCA_gds=hash

  # A few tests to a process, so that a crash hides few others. The tests' children would inherit gtest's own sharding.
  mapfile -t tests < <("$program" --gtest_list_tests --gtest_filter="$filter" |
    awk '/^[^ ]/ { suite = $1 } /^  / && suite $1 !~ /DISABLED_/ { print suite $1 }')
  echo "Running ${#tests[@]} tests of build/$preset."
  ((${#tests[@]})) || status=1
  printf '%s\n' "${tests[@]}" | xargs -n 20 | tr ' ' : |
    xargs -P "$(nproc)" -I NAMES "$program" --gtest_brief=1 --gtest_filter=NAMES |
    sed -u '/^Running main()\|^\[=*\]\|^\[  PASSED/d' || status=1
  if compgen -G "$reports/*" >/dev/null; then
    tail -v -n +1 "$reports"/* >&2
    status=1
  fi
  ((status == 0)) || failed+=("$preset")
}

failed=()
for preset in "${presets[@]}"; do sanitize; done
if ((${#failed[@]})); then
  echo "Not clean: ${failed[*]}." >&2
  exit 1
fi
echo "Clean: ${presets[*]}."
