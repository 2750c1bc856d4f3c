# shellcheck shell=bash
# ./run package: builds recipe/ into the conda channel build/packages. Arguments go to rattler-build.
: "${root:?}"

activate "$(environment package "$root/recipe/environment.yml")"
RECKON_VERSION=$(sed -n 's/^project(reckon VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
export RECKON_VERSION

# rattler-build would reuse its last compilation there, even after the sources have changed.
rm -rf "$root/build/packages"
mkdir -p "$root/build/packages"
rattler-build build --recipe "$root/recipe" --channel conda-forge --output-dir "$root/build/packages" --no-build-id "$@"
