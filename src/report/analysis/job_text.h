#pragma once

#include <string>

#include "job/yaml/tree.h"

namespace reckon::report {

/// A job's text for a reader, in which long lists and maps end with a count of what was left out.
std::string abridged_yaml(job::Yaml document);

}  // namespace reckon::report
