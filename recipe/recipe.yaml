# ./run package builds this: one compilation, split into three packages.
context:
  interpreter: python 3.14.*

recipe:
  name: reckon
  version: ${{ env.get("RECKON_VERSION") }}

source:
  path: ..

outputs:
  - staging:
      name: everything
    requirements:
      build:
        - ${{ compiler("cxx") }}
        - ${{ stdlib("c") }}
        - ccache
        - cmake>=3.29
        - ninja
      host:
        - libtorch 2.14.* cpu*
        - cli11
        - cpp-httplib
        - fast_float
        - fmt
        - leveldb 1.23.*
        - libabseil
        - libarrow
        - libcrc32c
        - libgrpc
        - libhwy
        - libiconv
        - libjpeg-turbo
        - libparquet
        - libpng
        - libprotobuf
        - nanobind
        - nlohmann_json
        - openmpi
        - openssl
        - ${{ interpreter }}
        - re2
        - yaml-cpp
        - zlib
    build:
      script:
        file: build.sh
        env:
          CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}
          RECKON_VERSION: ${{ env.get("RECKON_VERSION") }}

  - package:
      name: libreckon
    inherit: everything
    build:
      files: [include/reckon/**, lib/cmake/reckon/**, lib/libreckon*]
    requirements:
      run: [leveldb 1.23.*] # It exports no pin of its own.
      run_exports:
        - ${{ pin_subpackage("libreckon", upper_bound="x.x") }}
      ignore_run_exports:
        from_package: [python]
    tests:
      - package_contents:
          include: [reckon/reckon.h]
          lib: [reckon]
    about:
      summary: The C++ library of Reckon, a successor to tf.estimator, with its headers and CMake package

  - package:
      name: reckon
    inherit: everything
    build:
      files: [bin/reckon, share/bash-completion/**, share/fish/**, share/zsh/**]
    requirements:
      run:
        - ${{ pin_subpackage("libreckon", exact=True) }}
      ignore_run_exports:
        from_package: [python]
    tests:
      - script:
          - reckon --version | grep "grpc, mpi, parquet"
    about:
      summary: The command that trains, evaluates, exports and serves models of tables

  - package:
      name: reckon-python
    inherit: everything
    build:
      files: [lib/python*/site-packages/**]
    requirements:
      host:
        - ${{ interpreter }}
      run:
        - ${{ pin_subpackage("libreckon", exact=True) }}
        - absl-py >=2
        - numpy >=1.26
        - python
    tests:
      - python:
          imports: [reckon, reckon.compat.v1]
          pip_check: false
    about:
      summary: Runs TensorFlow Estimator scripts without TensorFlow
