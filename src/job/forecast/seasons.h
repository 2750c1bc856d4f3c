#pragma once

#include <vector>

#include "job/forecast/regression.h"

namespace reckon::forecast {

struct Season {
  double period = 0;
  std::vector<int> harmonics;  ///< Its shape is made of waves that go round so many times in a period.
};
using Seasons = std::vector<Season>;

struct SeasonHints {
  Vector periods;             ///< The calendar's, or the user's.
  bool are_complete = false;  ///< No others are searched for.
};

/// The seasons that the values show, first the clearest.
Seasons find_seasons(const Vector& values, const SeasonHints& hints);

/// The same periods, with the harmonics that these values need.
Seasons reshape_seasons(const Vector& values, const Seasons& seasons);

/// A cosine and a sine for each harmonic, but only the cosine of one that takes two steps.
Regressors waves_of(const Seasons& seasons, size_t steps);

/// The column by which a season of that `shape` grows over the `count` steps that are fitted.
Regressor growth_of(const Vector& shape, size_t count);

/// A regression on a line and `waves`, with a process that suits most series.
Regression pilot_fit(const Vector& values, const Regressors& waves, size_t steps);

}  // namespace reckon::forecast
