#pragma once

#include <string>

#include "report/findings.h"

namespace reckon::report {

/// One HTML document, which needs no other file and no script.
std::string render_page(const Findings& findings);

}  // namespace reckon::report
