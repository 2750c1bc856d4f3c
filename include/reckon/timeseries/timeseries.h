// Forecasting, after tf.contrib.timeseries. docs/timeseries.md has the whole story.
//
//   const CSVReader reader("sales.csv");
//   const StructuralEnsembleRegressor model({.periodicities = {12}});
//   model.train(RandomWindowInputFn(reader, {.window_size = 48}), {.steps = 300});
//   const EvaluateResult past = model.evaluate(WholeDatasetInputFn(reader));
//   const Nest future = *model.predict(predict_continuation_input_fn(past, {.steps = 24})).begin();
#pragma once

#include "reckon/timeseries/input.h"
#include "reckon/timeseries/readers.h"
#include "reckon/timeseries/regressors.h"
#include "reckon/timeseries/timeline.h"
