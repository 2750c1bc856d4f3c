"""The keys of features and results."""


class Times:
    TIMES = "times"


class Values:
    VALUES = "values"


class State:
    STATE_TUPLE = "start_tuple"
    STATE_PREFIX = "model_state"


class TrainEvalFeatures(Times, Values):
    pass


class PredictionFeatures(Times, State):
    pass


class FilteringFeatures(Times, Values, State):
    pass


class PredictionResults(Times):
    pass


class FilteringResults(Times, State):
    pass


class ARModel:
    """The choices of an autoregressive model's `loss`."""

    SQUARED_LOSS = "squared_loss"
    NORMAL_LIKELIHOOD_LOSS = "normal_likelihood_loss"
