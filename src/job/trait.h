#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "job/setting.h"

namespace reckon::job {

/// Something about a model that its weights depend on, in a form that does not depend on how the job spells it.
/// A model lists its traits in a fixed order, defaults included, and each says which kind comes next. So two models fit
/// the same checkpoint if their lists have equal values, and the first values that differ are of one kind.
struct Trait {
  Trait(const Setting& setting, Names items) : where(setting.where()), value(std::move(items)), is_list(true) {}

  template <class T>
  Trait(const Setting& setting, const std::vector<T>& items) : Trait(setting, Names()) {
    for (const T& item : items) value.push_back(fmt::to_string(item));
  }

  template <class T>
  Trait(const Setting& setting, const T& single) : where(setting.where()), value{fmt::to_string(single)} {}

  std::string where;
  Names value;
  bool is_list = false;
  /// False for what is still to be fitted, and for how to fit what is given. Then it matches any trained model.
  bool counts = true;
};

using Traits = std::vector<Trait>;

}  // namespace reckon::job
