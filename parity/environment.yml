# Real TensorFlow 2.15: the oracle of ./run parity and the peer of ./run bench.
name: reckon-oracle
channels:
  - conda-forge
dependencies:
  - python=3.11
  - tensorflow=2.15.*=cpu*
  - tensorflow-estimator=2.15
  - pyyaml
  - pytest
