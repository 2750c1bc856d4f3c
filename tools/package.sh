# shellcheck shell=bash
# ./run package: builds recipe/ into the conda channel build/packages. Arguments go to rattler-build.
: "${root:?}"

activate "$(environment package "$root/recipe/environment.yml")"
RECKON_VERSION=$(sed -n 's/^project(reckon VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
export RECKON_VERSION

# rattler-build would reuse its last compilation there, even after the sources have changed.
channel=$root/build/packages
rm -rf "$channel"
mkdir -p "$channel"
rattler-build build --recipe "$root/recipe" --channel conda-forge --output-dir "$channel" --no-build-id "$@"

rm -rf "$channel"/{bld,build_cache,src_cache,test}
chmod -R a+rX "$channel"
echo "To install: micromamba create -n NAME -c $channel -c conda-forge reckon reckon-python"
