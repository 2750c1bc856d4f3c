#!/usr/bin/env bash
# rattler-build runs this in a copy of the sources, with conda-forge's compiler flags and $CMAKE_ARGS.
set -euo pipefail

# Each build has new folders and a newly installed compiler, which ccache must see past.
export CCACHE_BASEDIR=${SRC_DIR%/*} CCACHE_COMPILERCHECK='%compiler% --version' CCACHE_COMPILERTYPE=gcc
export CCACHE_SLOPPINESS=pch_defines,time_macros

read -ra arguments <<<"$CMAKE_ARGS"
cmake -B build -G Ninja "${arguments[@]}" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2 \
  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DPython_EXECUTABLE="$PREFIX/bin/python" -DRECKON_BUILD_TESTS=OFF \
  -DCMAKE_REQUIRE_FIND_PACKAGE_{gRPC,MPI,OpenSSL,Parquet}=ON
cmake --build build --parallel "$CPU_COUNT"
cmake --install build
cmake --install build --component python

# Without this, pip would not see the package, and would install another of its name for whatever depends on it.
record=$("$PREFIX/bin/python" -c 'import site; print(site.getsitepackages()[0])')/reckon-$RECKON_VERSION.dist-info
mkdir "$record"
printf 'Metadata-Version: 2.1\nName: reckon\nVersion: %s\n' "$RECKON_VERSION" >"$record/METADATA"
echo conda >"$record/INSTALLER"
