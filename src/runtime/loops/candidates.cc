#include "runtime/loops/candidates.h"

#include <algorithm>
#include <map>
#include <optional>

#include "ops/defs.h"
#include "ops/reduction.h"

namespace reckon {
namespace {

using kernels::TileOp;

// Smaller tensors gain nothing. With an unknown size, such as that of the batch, the others have to promise enough.
constexpr double kLeastElements = 2048;
constexpr double kLeastKnownElements = 16;

const std::map<std::string_view, TileOp> kTileOps{
    {"Neg", TileOp::kNeg},           {"Abs", TileOp::kAbs},         {"Square", TileOp::kSquare},
    {"Sqrt", TileOp::kSqrt},         {"Rsqrt", TileOp::kRsqrt},     {"Relu", TileOp::kRelu},
    {"Exp", TileOp::kExp},           {"Tanh", TileOp::kTanh},       {"Sigmoid", TileOp::kSigmoid},
    {"Erf", TileOp::kErf},           {"AddV2", TileOp::kAdd},       {"AddN", TileOp::kAdd},
    {"BiasAdd", TileOp::kAdd},       {"Sub", TileOp::kSub},         {"Mul", TileOp::kMul},
    {"RealDiv", TileOp::kDiv},       {"Maximum", TileOp::kMaximum}, {"Minimum", TileOp::kMinimum},
    {"ReluGrad", TileOp::kReluGrad}, {"SelectV2", TileOp::kSelect}};

constexpr std::array<std::string_view, 9> kViewOps{"Identity",   "StopGradient",   "Reshape",
                                                   "ExpandDims", "Squeeze",        "EnsureShape",
                                                   "MergeAxes",  "DynamicReshape", "ReshapeLike"};

bool may_be_same_size(int64_t a, int64_t b) { return a == b || (std::min(a, b) < 0 && std::max(a, b) != 1); }

std::optional<LoopRole> power_role(const Tensor& exponent) {
  if (!exponent.has_value() || exponent.shape().rank() > 0) return std::nullopt;
  for (int power = 1; const TileOp op : {TileOp::kCopy, TileOp::kSquare, TileOp::kCube}) {
    if (value_of(exponent).number<double>() == power++) return LoopRole{.op = op};
  }
  return std::nullopt;
}

// A sum that leaves `kept`, which has 1 for each axis that is summed.
std::optional<LoopRole> sum_role(const Shape& whole, const Shape& kept) {
  if (may_be_same(whole, kept)) return LoopRole{LoopRole::kView};
  if (whole.rank() > 1 && may_be_same(whole.with(whole.rank() - 1, 1), kept)) {
    return LoopRole{LoopRole::kRowSum, TileOp::kSumRows};
  }
  if (kept.rank() == 0 || kept.slice(0, kept.rank() - 1).num_elements() == 1) return LoopRole{LoopRole::kColumnSum};
  return std::nullopt;
}

// A small product behind a ReLU's mask, whether or not fuse_dense has made them one node. Its sum would mostly be alone
// in a loop, and then the op's own kernel is as good.
bool is_small_masked_product(const Tensor& x) {
  constexpr double kLeastForALoneSum = 8192;
  const auto is_product = [](const Node& node) { return node.is(kMatMul) || node.is(kFusedMatMul); };
  const Node& node = *x.node();
  const bool is_masked =
      node.is(kReluGrad) ? is_product(*node.inputs[0].node()) : node.is(kFusedMatMul) && node.attrs.get<bool>("mask");
  return is_masked && known_elements(x.shape()) < kLeastForALoneSum;
}

std::optional<LoopRole> role_of(const Node& node) {
  const std::string_view name = node.op->name;
  if (const auto found = kTileOps.find(name); found != kTileOps.end()) {
    return LoopRole{.op = found->second, .reads = node.inputs.size()};
  }
  if (name == "Pow") return power_role(node.inputs[1]);
  if (name == "Cast" && node.dtype(0) == DType::kBool) return LoopRole();
  if (name == "BroadcastLike") return LoopRole{LoopRole::kBroadcast};
  const Shape& x = node.shape(0);
  if (x.rank() < 1) return std::nullopt;
  if (std::ranges::count(kViewOps, name) > 0) return LoopRole{LoopRole::kView};
  if (name == "SumLike") return sum_role(x, node.shape(1));
  if (name == "Sum") return sum_role(x, reduced_shape(x, reduced_axes(node, x.rank()), /*keepdims=*/true));
  if (name == "BiasAddGrad" && x.back() != Shape::kUnknown && !is_small_masked_product(node.inputs[0])) {
    return LoopRole{LoopRole::kColumnSum};
  }
  if ((name == "Softmax" || name == "LogSoftmax") && (node.attrs.get<int64_t>("axis") + 1) % x.rank() == 0) {
    return LoopRole{LoopRole::kSoftmax, name == "Softmax" ? TileOp::kSoftmax : TileOp::kLogSoftmax};
  }
  return std::nullopt;
}

bool is_library_op_on_floats(const Node& node) {
  const auto has_rank = [](const Tensor& input) { return input.shape().has_rank(); };
  return node.op->effect == Effect::kPure && node.types[0].dtype == DType::kFloat32 && node.types[0].shape.has_rank() &&
         !node.inputs.empty() && std::ranges::all_of(node.inputs, has_rank) &&
         node.attrs.find<std::shared_ptr<const AttrObject>>("definition") == nullptr;
}

}  // namespace

bool may_be_same(const Shape& a, const Shape& b) { return std::ranges::equal(a.dims(), b.dims(), may_be_same_size); }

double known_elements(const Shape& shape) {
  double count = 1;
  for (const int64_t size : shape.dims()) count *= static_cast<double>(std::abs(size));
  return count;
}

LoopCandidates::LoopCandidates(const std::vector<NodePtr>& nodes) {
  for (const NodePtr& node : nodes) consider(*node);
}

void LoopCandidates::consider(const Node& node) {
  const std::optional<LoopRole> role = is_library_op_on_floats(node) ? role_of(node) : std::nullopt;
  if (!role) return;
  const Shape& extent = role->is_sum() ? node.shape(0) : node.types[0].shape;
  if (extent.rank() == 0) return;
  LoopCandidate candidate{*role, role->kind == LoopRole::kRowSum, extent.back()};
  bool is_worth_it = known_elements(extent) >= (extent.is_fully_defined() ? kLeastElements : kLeastKnownElements);

  const bool keeps_rows = !role->is_sum() && role->kind != LoopRole::kSoftmax && extent.back() == 1;
  for (size_t i = 0; keeps_rows && i < role->reads && !candidate.is_per_row; ++i) {
    const LoopCandidate* source = find(*node.inputs[i].node());
    if (source == nullptr || !source->is_per_row || !may_be_same(node.shape(i), extent)) continue;
    candidate = {*role, /*is_per_row=*/true, source->width};
    is_worth_it = true;
  }
  if (!is_worth_it) return;
  candidates_[&node] = candidate;
  if (role->kind == LoopRole::kView && !joins(node, 0)) candidates_.erase(&node);
}

const LoopCandidate* LoopCandidates::find(const Node& node) const {
  const auto found = candidates_.find(&node);
  return found == candidates_.end() ? nullptr : &found->second;
}

bool LoopCandidates::joins(const Node& node, size_t input) const {
  const LoopCandidate *user = find(node), *source = find(*node.inputs[input].node());
  if (user == nullptr || source == nullptr || input >= user->role.reads) return false;
  if (source->role.kind == LoopRole::kColumnSum || !may_be_same_size(source->width, user->width)) return false;
  const LoopRole::Kind kind = user->role.kind;
  if (user->role.is_sum() || kind == LoopRole::kSoftmax) return !source->is_per_row;
  const Shape &operand = node.shape(input), &result = node.types[0].shape;
  if (source->is_per_row) {
    return (user->is_per_row || kind != LoopRole::kView) && may_be_same(operand, result.with(result.rank() - 1, 1));
  }
  if (user->is_per_row) return false;
  return kind == LoopRole::kView ? operand.back() == result.back() : may_be_same(operand, result);
}

}  // namespace reckon
