#include "checkpoint/restore.h"

#include "base/thread_pool.h"
#include "formats/bundle.h"
#include "graph/node.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

// Empty if there is none. A changed shape says more than a missing name, so it comes first.
std::string first_difference(const BundleReader& bundle, const Variables& variables) {
  std::vector<std::string> missing;
  for (const Variable& variable : variables) {
    const auto stored = bundle.entries().find(variable.name());
    if (stored == bundle.entries().end()) {
      missing.push_back(variable.name());
    } else if (stored->second.shape != variable.shape() || stored->second.dtype != variable.dtype()) {
      return fmt::format("{} is {} {} in the model and {} {} in the checkpoint", variable.name(), variable.dtype(),
                         variable.shape(), stored->second.dtype, stored->second.shape);
    }
  }
  if (missing.empty()) return "";
  return fmt::format("the checkpoint has no {}{}", missing[0],
                     missing.size() > 1 ? fmt::format(" (and {} more)", missing.size() - 1) : "");
}

}  // namespace

void load_values(const std::string& prefix, const Variables& variables, NamedValues& values) {
  const BundleReader bundle(prefix);
  if (const std::string difference = first_difference(bundle, variables); !difference.empty()) {
    fail<FailedPrecondition>(
        "The model does not fit the checkpoint {}: {}. Undo the change to the model or its optimizer, or use "
        "a new model folder.",
        prefix, difference);
  }
  Variables needed = variables;
  std::erase_if(needed, [&](const Variable& variable) { return values.contains(variable.name()); });
  expect_room_for(needed);
  Values loaded(needed.size());
  parallel_for(std::ssize(needed), [&](int64_t i) { loaded[i] = bundle.read(needed[i].name()); });
  for (size_t i = 0; i < needed.size(); ++i) values[needed[i].name()] = std::move(loaded[i]);
}

}  // namespace reckon
