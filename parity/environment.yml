# Real TensorFlow 2.15, scikit-learn and Arrow: the oracles of ./run parity and the peers of ./run bench.
name: reckon-oracle
channels:
  - conda-forge
dependencies:
  - python=3.11
  - tensorflow=2.15.*=cpu*
  - tensorflow-estimator=2.15
  - scikit-learn
  - pandas
  - pyarrow
  - pyyaml
  - pytest
