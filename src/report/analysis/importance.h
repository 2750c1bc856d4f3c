#pragma once

#include "report/analysis/scored_rows.h"
#include "report/analysis/subject.h"

namespace reckon::report {

/// Shuffles each field of the table among the rows, in all the features that read it, and measures the harm. It takes
/// as many of the sample's rows as a fixed amount of work allows, so the result does not depend on the machine.
Importances permutation_importances(const Subject& subject, const ScoredRows& sample);

}  // namespace reckon::report
