#pragma once

#include "timeseries/model.h"

namespace reckon::timeseries {

/// The model function of every regressor.
EstimatorSpec series_spec(const Nest& features, Mode mode, const RunConfig& config, const TimeSeriesRecipe& recipe);

}  // namespace reckon::timeseries
