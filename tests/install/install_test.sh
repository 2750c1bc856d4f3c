#!/usr/bin/env bash
# usage: install_test.sh BUILD_DIR [CMAKE_ARGUMENT...]
# Installs a build, moves the prefix, and runs the main job with the command and with a project that finds the package.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck source=tests/install/checks.sh
source "$root/tests/install/checks.sh"

cmake --install "$1" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/prefix"

# The build is still there, so running would not show that something leans on it.
search_paths=$(readelf --dynamic "$work/prefix"/{bin/reckon,lib*/*.so} | grep PATH)
! grep -F "$1/" <<<"$search_paths" || fail "What is installed looks for libraries in the build folder."
! grep -rF "$root/" "$work/prefix"/lib*/cmake || fail "The CMake package names the checkout."

check_command "$work/prefix"
build_project 1 -DCMAKE_PREFIX_PATH="$work/prefix" "${@:2}"
check_program
