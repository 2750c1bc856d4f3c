// Random ops. TF draws from the same distributions, but other numbers.
#include "base/fingerprint.h"
#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

// A draw whose numbers repeat from load to load if the node's do. TF takes two zeros for no seed.
Output draw(const Site& n, std::string_view name, const std::vector<Argument>& arguments, AttrValues attrs = {}) {
  if (const auto* own = n.node.attrs.find<int64_t>("seed")) {
    attrs.insert({{"seed", *own}, {"seed2", 1}});
  } else if (const auto* shared = n.node.attrs.find<int64_t>("graph_seed")) {
    attrs.insert({{"seed", *shared}, {"seed2", static_cast<int64_t>(fingerprint64(n.node.name) >> 33U) + 2}});
  }
  return op(name, arguments, std::move(attrs));
}

Output lower_sample(const Site& n) {
  return draw(n, n.name(), {n[0]}, {{"dtype", n.dtype()}}) * n.real("scale") + n.real("offset");
}

Output lower_integer_sample(const Site& n) {
  return cast(draw(n, n.name(), {n[0], longs(0), longs(n.real("scale"))}) + n.real("offset"), n.dtype());
}

Output lower_dropout_mask(const Site& n) {
  const Output given = cast(n[1], n.dtype());
  const Output is_share = op("LogicalAnd", {op("GreaterEqual", {given, 0}), op("Less", {given, 1})});
  const Output rate = checked(given, is_share, "dropout is", given, "and must be in [0, 1).");
  const Output noise = draw(n, "RandomUniform", {n.inputs.size() > 2 ? n[2] : shape_of(n[0])}, {{"dtype", n.dtype()}});
  return op("RealDiv", {cast(op("GreaterEqual", {noise, rate}), n.dtype()), 1 - rate});
}

Output lower_random_corner(const Site& n) {
  const Output slack = shape_of(n[0]) - n[1];
  const Output room = checked(slack + 1, op("GreaterEqual", {slack, 0}), "RandomCrop: the block does not fit.");
  return op("FloorMod", {draw(n, "RandomUniformInt", {shape_of(room), longs(0), int64_t{1} << 62}), room});
}

}  // namespace

Rules random_rules() {
  return {
      {"RandomUniform RandomStandardNormal TruncatedNormal", lower_sample},
      {"RandomUniformInt", lower_integer_sample},
      {"DropoutMask", lower_dropout_mask},
      {"RandomShuffle", [](const Site& n) { return draw(n, n.name(), {indices_below(n[0])}); }},
      {"RandomCrop", lower_random_corner},
  };
}

}  // namespace reckon::tf
