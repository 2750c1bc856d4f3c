# What ./run package needs.
name: reckon-package
channels:
  - conda-forge
dependencies:
  - rattler-build
