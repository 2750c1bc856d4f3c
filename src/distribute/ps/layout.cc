#include "distribute/ps/layout.h"

#include <algorithm>
#include <map>

#include "graph/graph_state.h"
#include "ops/apply.h"
#include "ops/keyed/ops.h"
#include "ops/variable_resource.h"

namespace reckon::distribute {
namespace {

constexpr int64_t kBytesWorthPartitioning = int64_t{4} << 20;
constexpr int64_t kMoreThanAnyMemory = int64_t{1} << 48;

struct Family {
  Variables variables;
  int64_t bytes = 0;
  bool is_keyed = false;
};

Shape initial_shape(const Variable& variable) {
  return variable.resource()->grows() ? variable.shape().with(0, 0) : variable.shape();
}

// Those of a keyed table gather around its keys.
std::vector<Family> families_in(const Graph& graph, const Variables& variables) {
  std::map<const Resource*, const Resource*> owner_of_slot;
  for (const auto& [name, node] : graph.state().nodes) {
    if (!node->is(kApplyDense) && !node->is(kApplySparse) && !keyed::is_by_key(*node)) continue;
    const Resource* owner =
        (keyed::is_by_key(*node) && !node->is(keyed::kAdmit) ? node->resources.back() : node->resources[0]).get();
    for (const auto& member : node->resources) owner_of_slot[member.get()] = owner;
  }
  std::vector<Family> families;
  std::map<const Resource*, size_t> family_of;
  for (const Variable& variable : variables) {
    const Resource* owner = variable.resource().get();
    if (const auto found = owner_of_slot.find(owner); found != owner_of_slot.end()) owner = found->second;
    if (family_of.emplace(owner, families.size()).second) families.emplace_back();
    Family& family = families[family_of[owner]];
    family.variables.push_back(variable);
    family.bytes += initial_shape(variable).num_elements() * static_cast<int64_t>(size_of(variable.dtype()));
    const keyed::Rows* rows = keyed::rows_of(variable);
    if (rows != nullptr && !std::exchange(family.is_keyed, true)) {
      family.bytes += std::min(rows->table->limits.max_bytes, kMoreThanAnyMemory);
    }
  }
  return families;
}

bool is_worth_partitioning(const Family& family, int64_t servers) {
  const Variable& first = family.variables.front();
  return servers > 1 && !family.is_keyed && family.bytes >= kBytesWorthPartitioning && is_number(first.dtype()) &&
         first.shape()[0] >= servers;
}

}  // namespace

Shape Layout::part_shape(const Place& place, int64_t server) const {
  return place.shape.with(0, (place.shape[0] - server + servers - 1) / servers);
}

Layout lay_out(const Graph& graph, const Variable& step, int64_t servers) {
  const Graph::Scope scope(graph);
  Variables others = global_variables();
  std::erase_if(others, [&](const Variable& variable) { return variable.resource() == step.resource(); });
  std::vector<Family> families = families_in(graph, others);
  std::ranges::stable_sort(families, std::greater(), &Family::bytes);

  Layout layout{{{step.name(), step.dtype(), step.shape()}}, servers};
  std::vector<int64_t> loads(servers);
  for (const Family& family : families) {
    int64_t server = Place::kPartitioned;
    if (!is_worth_partitioning(family, servers)) {
      server = std::ranges::min_element(loads) - loads.begin();
      loads[server] += family.bytes;
    }
    for (const Variable& variable : family.variables) {
      layout.places.push_back(
          {variable.name(), variable.dtype(), initial_shape(variable), server, variable.resource()->grows()});
    }
  }
  return layout;
}

}  // namespace reckon::distribute
