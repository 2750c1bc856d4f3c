#include <algorithm>
#include <unordered_map>

#include "base/fingerprint.h"
#include "runtime/passes/passes.h"

namespace reckon {
namespace {

// Large constants that start alike are few, and are told apart by comparing them.
uint64_t hash_of_start(const Value& value) {
  if (!value.has_value() || value.size() == 0) return 0;
  if (value.dtype() == DType::kString) return fingerprint64(value.string(0));
  const std::span<const std::byte> bytes = value.bytes();
  return fingerprint64({reinterpret_cast<const char*>(bytes.data()), std::min<size_t>(bytes.size(), 256)});
}

// The same for duplicates. A wide model has thousands of nodes that differ only in a value, or in where they slice.
uint64_t hash_of_node(const Node& node) {
  auto hash = reinterpret_cast<uint64_t>(node.op);
  const auto add = [&](uint64_t word) { hash = fingerprint_cat64(hash, word); };
  for (const Tensor& input : node.inputs) add(reinterpret_cast<uint64_t>(input.node().get()) + input.index());
  for (const Value& value : node.values) add(hash_of_start(value));
  if (node.is(kConst)) return hash;
  for (const auto& [name, attr] : node.attrs) {
    if (const auto* number = std::get_if<int64_t>(&attr)) add(*number);
    if (const auto* numbers = std::get_if<std::vector<int64_t>>(&attr)) std::ranges::for_each(*numbers, add);
    if (const auto* value = std::get_if<Value>(&attr)) add(hash_of_start(*value));
  }
  return hash;
}

bool are_duplicates(const Node& a, const Node& b) {
  const auto are_same = [](const Tensors& x, const Tensors& y) { return std::ranges::equal(x, y, {}, id_of, id_of); };
  return a.op == b.op && are_same(a.inputs, b.inputs) && are_same(a.control_inputs, b.control_inputs) &&
         a.values == b.values && (a.is(kConst) || a.attrs == b.attrs);
}

}  // namespace

void merge_duplicates(Program& program) {
  std::unordered_multimap<uint64_t, NodePtr> seen;
  program.rewrite([&](const NodePtr& node) -> std::optional<Tensors> {
    if (node->op->effect != Effect::kPure) return std::nullopt;
    const uint64_t hash = hash_of_node(*node);
    for (auto [alike, end] = seen.equal_range(hash); alike != end; ++alike) {
      if (are_duplicates(*alike->second, *node)) return outputs_of(alike->second);
    }
    seen.emplace(hash, node);
    return std::nullopt;
  });
}

}  // namespace reckon
