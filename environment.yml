# What Reckon needs to build, test and lint. ./run makes this environment in the user's cache folder.
name: reckon
channels:
  - conda-forge
dependencies:
  # Toolchain
  - cxx-compiler
  - cmake>=3.28
  - ninja
  - ccache
  - mold
  # Libraries
  - libtorch=2.14.*=cpu* # unpinned, the solver falls back to 2.8
  - libprotobuf
  - libhwy
  - leveldb
  - libcrc32c
  - libiconv
  - libparquet
  - libgrpc
  - openmpi
  - fast_float
  - fmt
  - yaml-cpp
  - nlohmann_json
  - re2
  - zlib
  - libpng
  - libjpeg-turbo
  - cli11
  - cpp-httplib
  # The Python package
  - python>=3.14
  - nanobind
  - scikit-build-core
  - pip
  - absl-py
  - numpy
  - pandas
  # Tests and linters
  - pytest
  - matplotlib-base
  - gtest
  - gmock
  - curl
  - clang=22 # its built-in headers, for clang-tidy
  - clang-tools=22
  - ruff
  - mypy
  - shellcheck
  - types-pyyaml
