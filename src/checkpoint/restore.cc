#include "checkpoint/restore.h"

#include <fmt/ranges.h>

#include <functional>

#include "base/thread_pool.h"
#include "checkpoint/held.h"
#include "checkpoint/stored_tensor.h"
#include "formats/bundle.h"
#include "graph/node.h"
#include "ops/keyed/table.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

constexpr std::string_view kMisfitRemedy = "Undo the change to the model or its optimizer, or use a new model folder.";

// If `missing` is the slot of a stored weight, the slots that the checkpoint has for that weight instead.
std::optional<std::vector<std::string>> other_slots(const BundleReader& bundle, const Variables& variables,
                                                    const std::string& missing) {
  for (const Variable& weight : variables) {
    if (weight.role() != VariableRole::kTrainable) continue;
    const auto is_slot = [scope = '/' + weight.name() + '/'](const std::string& name) {
      return ('/' + name).find(scope) != std::string::npos;
    };
    if (!is_slot(missing) || !bundle.entries().contains(weight.name())) continue;
    std::vector<std::string> slots = keys_of(bundle.entries());
    std::erase_if(slots, std::not_fn(is_slot));
    return slots;
  }
  return std::nullopt;
}

// With its remedy, or empty if there is none. A changed shape says more than a missing name, so it comes first.
std::string first_difference(const BundleReader& bundle, const Variables& variables) {
  std::vector<std::string> missing;
  for (const Variable& variable : variables) {
    const auto stored = bundle.entries().find(variable.name());
    if (stored == bundle.entries().end()) {
      missing.push_back(variable.name());
    } else if (keyed::rows_of(variable) == nullptr && is_keyed_table(bundle, variable.name())) {
      return fmt::format("{} is a keyed table in the checkpoint, and not in the model. {}", variable.name(),
                         kMisfitRemedy);
    } else if (!stored->second.shape.is_compatible_with(variable.shape()) || stored->second.dtype != variable.dtype()) {
      return fmt::format("{} is {} {} in the model and {} {} in the checkpoint. {}", variable.name(), variable.dtype(),
                         variable.shape(), stored->second.dtype, stored->second.shape, kMisfitRemedy);
    }
  }
  if (missing.empty()) return "";
  const std::string more = missing.size() > 1 ? fmt::format(" (and {} more)", missing.size() - 1) : "";
  const auto slots = other_slots(bundle, variables, missing[0]);
  if (!slots) return fmt::format("the checkpoint has no {}{}. {}", missing[0], more, kMisfitRemedy);
  return fmt::format(
      "the checkpoint has no {}{}. For that weight it has {}. Use the optimizer that it was trained with, or "
      "warm-start a new model folder from it.",
      missing[0], more, slots->empty() ? "no slots" : fmt::to_string(fmt::join(*slots, " and ")));
}

}  // namespace

void load_values(const std::string& prefix, const Variables& variables, NamedValues& values) {
  const auto opened = open_checkpoint(prefix);
  const BundleReader& bundle = *opened;
  for (const Variable& variable : variables) {
    const keyed::Rows* rows = keyed::rows_of(variable);
    if (rows == nullptr || !bundle.entries().contains(rows->table->state.name())) continue;
    keyed::expect_known_format(bundle.read(rows->table->state.name()), rows->table->name);
  }
  if (const std::string difference = first_difference(bundle, variables); !difference.empty()) {
    fail<FailedPrecondition>("The model does not fit the checkpoint {}: {}", prefix, difference);
  }
  Variables needed = variables;
  std::erase_if(needed, [&](const Variable& variable) { return values.contains(variable.name()); });
  expect_room_for(needed);
  Values loaded(needed.size());
  parallel_for(std::ssize(needed), [&](int64_t i) { loaded[i] = bundle.read(needed[i].name()); });
  for (size_t i = 0; i < needed.size(); ++i) values[needed[i].name()] = std::move(loaded[i]);
}

}  // namespace reckon
