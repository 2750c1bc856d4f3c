#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "reckon/ops/variable.h"

namespace reckon {

inline std::vector<std::string> names_of(const Variables& variables) {
  std::vector<std::string> names(variables.size());
  std::ranges::transform(variables, names.begin(), &Variable::name);
  return names;
}

}  // namespace reckon
