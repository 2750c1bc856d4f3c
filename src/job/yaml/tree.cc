#include "job/yaml/tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace reckon::job {

std::string Yaml::place() const { return source->has_lines ? fmt::format("{}:{}", source->name, line) : source->name; }

const Yaml* Yaml::find(std::string_view name) const {
  if (kind != Kind::kMap) return nullptr;
  const auto entry = std::ranges::find(items, name, &Yaml::key);
  return entry == items.end() ? nullptr : &*entry;
}

Yaml* Yaml::find(std::string_view name) { return const_cast<Yaml*>(std::as_const(*this).find(name)); }

Yaml& Yaml::set(std::string name, Yaml value) {
  kind = Kind::kMap;
  value.key = std::move(name);
  if (!value.source) {
    value.source = source;
    value.line = line;
  }
  if (Yaml* entry = find(value.key)) return *entry = std::move(value);
  return items.emplace_back(std::move(value));
}

}  // namespace reckon::job
