#!/usr/bin/env bash
# Builds Reckon against this machine's PyTorch, and runs the device tests and the GPU benchmark. It needs no network and
# no environment: only python3 with PyTorch, nvcc's headers, CMake, a C++ compiler, and the archive of ./run gpu-kit.
# Arguments go to CMake. ./run gpu-check calls it from the repository's root.
set -euo pipefail

archive=build/gpu-kit/kit.tar.gz
build=$PWD/build/gpu-check
kit=$build/kit

if [[ ! -f $archive ]]; then
  echo "error: $archive is missing. Make it with ./run gpu-kit on a machine that has a network, and bring it here." >&2
  exit 1
fi
pytorch=$(python3 -c 'import importlib.util as u; print((s := u.find_spec("torch")) and s.submodule_search_locations[0])')
if [[ ! -f $pytorch/lib/libtorch_cuda.so ]]; then
  echo "error: python3 has no PyTorch with CUDA. Put one that has it first on the PATH, or use ./run build-cuda." >&2
  exit 1
fi

mkdir -p "$kit"
tar -xzf "$archive" -C "$kit" --no-same-owner
if command -v ninja >/dev/null; then export CMAKE_GENERATOR=Ninja; fi
cmake -S . -B "$build" --log-level=ERROR --no-warn-unused-cli -DRECKON_BUILD_PYTHON=OFF \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2 -DRECKON_PYTORCH="$pytorch" \
  -DCMAKE_PREFIX_PATH="$kit" -DCMAKE_BUILD_RPATH="$kit/lib" \
  -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS="-L$kit/lib -Wl,-rpath-link,$kit/lib:$pytorch/lib" \
  -DCMAKE_DISABLE_FIND_PACKAGE_{gRPC,MPI,Parquet}=ON "$@"
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target reckon_gpu_tests gpu_steps
echo "Built in $SECONDS s."

status=0
"$build/bin/reckon_gpu_tests" || status=$?
python3 -u bench/gpu.py "$build/bin/gpu_steps" || status=$?
exit $status
