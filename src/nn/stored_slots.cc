#include "nn/stored_slots.h"

#include <algorithm>
#include <tuple>

#include "formats/bundle.h"

namespace reckon {
namespace {

// Whether `path` is `tail`, or ends in a slash and `tail`.
bool has_tail(std::string_view path, std::string_view tail) {
  return path.ends_with(tail) && (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
}

// If `path` is "[SCOPE/]NAME[_N]", its "SCOPE/".
std::optional<std::string_view> scope_of_numbered(std::string_view path, std::string_view name) {
  const size_t underscore = path.find_last_not_of("0123456789");
  if (!has_tail(path, name) && underscore != std::string_view::npos && path[underscore] == '_') {
    path = path.substr(0, underscore);
  }
  return has_tail(path, name) ? std::optional(path.substr(0, path.size() - name.size())) : std::nullopt;
}

}  // namespace

std::optional<std::string> StoredSlots::keras_scope(const std::string& optimizer, const Variables& variables,
                                                    const std::string& slot, const std::string& preferred) const {
  if (checkpoint_ == nullptr) return std::nullopt;
  const auto& entries = checkpoint_->bundle().entries();
  const auto fits = [&](const std::string& scope) {
    if (!slot.empty()) {
      return std::ranges::any_of(variables,
                                 [&](const Variable& v) { return has(scope + '/' + v.name() + '/' + slot); });
    }
    for (auto it = entries.lower_bound(scope + '/'); it != entries.end() && it->first.starts_with(scope + '/'); ++it) {
      if (it->first.rfind('/') != scope.size()) return false;
    }
    return has(scope + "/decay");
  };
  if (fits(preferred)) return preferred;
  std::string tried;
  for (const auto& [name, entry] : entries) {
    for (size_t end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
      if (!scope_of_numbered(std::string_view(name).substr(0, end), optimizer) || name.compare(0, end, tried) == 0) {
        continue;
      }
      tried = name.substr(0, end);
      if (!table_.held_scopes.contains(tried) && fits(tried)) return tried;
    }
  }
  return std::nullopt;
}

std::vector<std::string> StoredSlots::v1_slots(const std::string& optimizer, const Variable& variable) const {
  if (checkpoint_ == nullptr) return {};
  const std::string own_scope = variable.name() + '/', first_part = own_scope + "part_0/";
  std::vector<std::tuple<std::string_view, size_t, std::string>> found;
  for (const auto& [name, entry] : checkpoint_->bundle().entries()) {
    const std::optional<std::string_view> scope = scope_of_numbered(name, optimizer);
    if (!scope || table_.by_name.contains(name)) continue;
    // PART is the last few characters of the first part's name. And "a/w/Adam" is no slot of "w" if there is an "a/w".
    const bool is_under = scope->starts_with(own_scope) && first_part.ends_with(scope->substr(own_scope.size()));
    if (is_under || (has_tail(*scope, own_scope) && !has(name.substr(0, scope->size() - 1)))) {
      found.emplace_back(*scope, name.size(), name);
    }
  }
  const std::string usual = table_.place.prefix + own_scope;
  std::ranges::sort(found, {}, [&](const auto& slot) { return std::pair(std::get<0>(slot) != usual, slot); });
  std::vector<std::string> names;
  names.reserve(found.size());
  for (auto& [scope, length, name] : found) names.push_back(std::move(name));
  return names;
}

std::string StoredSlots::v1_scalar(const std::string& name, const std::string& preferred) const {
  if (checkpoint_ == nullptr || (has(preferred) && !table_.by_name.contains(preferred))) return preferred;
  for (const auto& [stored, entry] : checkpoint_->bundle().entries()) {
    if (scope_of_numbered(stored, name) && !table_.by_name.contains(stored)) return stored;
  }
  return preferred;
}

int64_t StoredSlots::steps_done() const {
  if (!has("global_step")) return 0;
  const Value step = checkpoint_->bundle().read("global_step");
  return is_number(step.dtype()) && step.size() == 1 ? step.number<int64_t>() : 0;
}

}  // namespace reckon
