#pragma once

#include <map>
#include <string>

namespace reckon {

/// Hands out "name", "name_1", "name_2", ... as TF does.
class UniqueNames {
 public:
  std::string claim(const std::string& name) {
    const auto [entry, is_new] = next_suffix_.try_emplace(name, 1);
    if (is_new) return name;
    while (true) {
      std::string candidate = name + '_' + std::to_string(entry->second++);
      if (next_suffix_.try_emplace(candidate, 1).second) return candidate;
    }
  }

 private:
  std::map<std::string, int> next_suffix_;
};

}  // namespace reckon
