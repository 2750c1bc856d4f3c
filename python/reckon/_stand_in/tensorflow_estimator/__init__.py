"""Makes `import tensorflow_estimator` give Reckon, whose `estimator` and `python.estimator` have the same paths."""

import sys

import tensorflow

from reckon._framework.aliases import Aliases

sys.meta_path.insert(0, Aliases("tensorflow_estimator", tensorflow.__name__))
sys.modules["tensorflow_estimator"] = tensorflow
