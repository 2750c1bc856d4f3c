"""tf.contrib, which TensorFlow 2 dropped: the part of it that Estimator scripts use."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.contrib import cluster_resolver as cluster_resolver
    from reckon.contrib import crf as crf
    from reckon.contrib import data as data
    from reckon.contrib import distribute as distribute
    from reckon.contrib import distributions as distributions
    from reckon.contrib import eager as eager
    from reckon.contrib import estimator as estimator
    from reckon.contrib import feature_column as feature_column
    from reckon.contrib import framework as framework
    from reckon.contrib import gan as gan
    from reckon.contrib import image as image
    from reckon.contrib import keras as keras
    from reckon.contrib import layers as layers
    from reckon.contrib import learn as learn
    from reckon.contrib import legacy_seq2seq as legacy_seq2seq
    from reckon.contrib import lookup as lookup
    from reckon.contrib import losses as losses
    from reckon.contrib import metrics as metrics
    from reckon.contrib import opt as opt
    from reckon.contrib import predictor as predictor
    from reckon.contrib import rnn as rnn
    from reckon.contrib import seq2seq as seq2seq
    from reckon.contrib import signal as signal
    from reckon.contrib import slim as slim
    from reckon.contrib import summary as summary
    from reckon.contrib import tensorboard as tensorboard
    from reckon.contrib import timeseries as timeseries
    from reckon.contrib import tpu as tpu
    from reckon.contrib import training as training

namespace(__name__)
