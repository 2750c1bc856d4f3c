#pragma once

#include "report/findings.h"

namespace reckon::report {

/// What in the findings should worry a reader, each with what to do about it.
Names find_doubts(const Findings& findings);

}  // namespace reckon::report
