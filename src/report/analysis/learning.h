// What the model folder's event files say.
#pragma once

#include <map>
#include <string>

#include "report/analysis/subject.h"

namespace reckon::report {

/// Each curve has at most a few hundred points, which are means if there were more.
Learning read_learning(const Subject& subject);

/// The metrics that training found at that step; none if it did not evaluate it.
std::map<std::string, double> recorded_metrics(const Subject& subject, int64_t global_step);

}  // namespace reckon::report
