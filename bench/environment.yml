# The peers of ./run bench that cannot share an environment with TensorFlow 2.15.
name: reckon-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=*=cpu*
  - jax
  - jaxlib=*=cpu*
  - vowpalwabbit
  - setuptools<80 # vowpalwabbit imports pkg_resources
  - pandas
