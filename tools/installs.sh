# shellcheck shell=bash
# ./run installs, which sets $root and has the functions of environment.sh.
: "${root:?}"

installs_usage() {
  cat <<'TEXT'
usage: ./run installs [WAY...]

Installs the last commit in each way of docs/install.md, deletes the sources, and runs the main job with what is left.

  cmake  cmake --install, then the command, and a project with find_package
  pip    pip install git+file://..., then the command and a Python script
  fetch  a project with FetchContent
  conda  ./run package, then the command, a project and a Python script in a new environment

The default is all four. The last two each compile all of Reckon, the first time.
TEXT
}

install_by_cmake() {
  "$work/source/run" build
  cmake --install "$work/source/build/release" --prefix "$work/prefix" >/dev/null
  rm -rf "$work/source"
  check_command "$work/prefix"
  build_project 1 -DCMAKE_PREFIX_PATH="$work/prefix"
  check_program
}

# Into a virtual environment, to leave the shared one as it is. With warnings as errors, ccache has the objects already.
install_by_pip() {
  python -m venv "$work/prefix"
  env -u CONDA_PREFIX PATH=/usr/bin:/bin TMPDIR="$work" "$work/prefix/bin/pip" install "git+file://$work/source" \
    -Ccmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON
  rm -rf "$work/source"
  check_command "$work/prefix"
  check_script "$work/prefix"
}

install_by_fetch() {
  local commands=$work/project/build/compile_commands.json
  build_project 2 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  ! grep -E '"command".* -([OWD]|fPIC).*project/main\.cc' "$commands" || fail "Reckon's flags reach the project's own sources."
  ! grep -m1 -E -- '-Werror|reckon_tests|reckon_extension' "$commands" || fail "The project gets more than the library."
  grep -qE -- '-O2 .*kernels/matmul\.cc' "$commands" || fail "With no build type, the kernels are not optimized."
  ! grep -E '_(LIBRARY|INCLUDE_DIR):.*=/usr/' "$work/project/build/CMakeCache.txt" || fail "The system's libraries are used."
  rm -rf "$work/source" "$work/project/build/_deps/reckon-src"
  check_program
}

install_by_conda() {
  "$work/source/run" package
  "$(installer)" create --quiet --yes --prefix "$work/prefix" --override-channels \
    --channel "$work/source/build/packages" --channel conda-forge reckon reckon-python
  rm -rf "$work/source"
  check_command "$work/prefix"
  check_script "$work/prefix"
  build_project 1 -DCMAKE_PREFIX_PATH="$work/prefix"
  check_program
}

(($# > 0)) || set -- cmake pip fetch conda
for way; do
  case $way in
    cmake | pip | fetch | conda) ;;
    -h | --help) installs_usage && exit ;;
    *) installs_usage >&2 && exit 2 ;;
  esac
done

activate "$(environment tools "$root/environment.yml")"
work=$(mktemp -d -t reckon-installs.XXXXXX)
trap 'rm -rf "$work"' EXIT
export CCACHE_BASEDIR=$work CMAKE_CXX_COMPILER_LAUNCHER=$CONDA_PREFIX/bin/ccache
export CCACHE_COMPILERTYPE=gcc # or it would compile the precompiled headers anew for a compiler called c++
# shellcheck source=tests/install/checks.sh
source "$root/tests/install/checks.sh"

for way; do
  rm -rf "${work:?}"/*
  git clone --quiet "$root" "$work/source"
  git -C "$work/source" checkout --quiet -B main
  "install_by_$way"
  echo "Installing by $way works."
done
