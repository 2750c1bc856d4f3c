// Curves from the weight of the negative and positive examples at each score.
#pragma once

#include <span>

#include "nn/score_counts.h"
#include "report/findings.h"

namespace reckon::report {

using Levels = std::span<const ScoreCounts::Level>;

// These two need examples of both kinds. They keep a few hundred points, which lie on the exact curve.

Points roc_curve(Levels levels);
Points precision_recall_curve(Levels levels);

/// For up to `groups` groups of about equal weight, by rising score: their mean score and their share of positives.
/// Equal scores stay together.
Points calibration_curve(Levels levels, int groups);

}  // namespace reckon::report
