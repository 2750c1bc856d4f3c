#include "ops/ragged.h"

#include <algorithm>
#include <cmath>

#include "ops/checks.h"
#include "ops/families.h"

namespace reckon {
namespace {

const TensorType kIdsType{DType::kInt64, {Shape::kUnknown}};
const TensorType kScalesType{DType::kFloat32, {Shape::kUnknown}};

int64_t rows_of(const Node& node, const Shape& shape) {
  if (shape.rank() == 0) node.reject("it needs a batch, not a scalar. Batch the dataset.");
  return shape[0];
}

Types infer_ragged(const Node& node) {
  rows_of(node, node.shape(0));
  return {{node.dtype(0), {Shape::kUnknown}}, kIdsType};
}

bool is_missing(const Value& keys, int64_t i) {
  return keys.dtype() == DType::kString ? keys.string(i).empty() : keys.data<int64_t>()[i] == -1;
}

// Makes result 1 the splits of the input's elements that `keep` accepts, and returns their number.
// It calls keep(element, number kept so far) for each in order.
template <class Keep>
int64_t keep_elements(KernelArgs& args, const Keep& keep) {
  const int64_t rows = rows_of(args.node(), args.input(0).shape()),
                width = args.input(0).shape().slice(1).num_elements();
  const auto splits = args.output(1, {rows + 1}).mutable_data<int64_t>();
  int64_t kept = splits[0] = 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t element = row * width; element < (row + 1) * width; ++element) kept += keep(element, kept) ? 1 : 0;
    splits[row + 1] = kept;
  }
  return kept;
}

const OpDef kToRagged{
    .name = "ToRagged",
    .infer = infer_ragged,
    .kernel =
        [](KernelArgs& args) {
          const int64_t count = keep_elements(args, [](int64_t, int64_t) { return true; });
          args.forward(0, args.input(0)).reshape({count});
        },
};

const OpDef kDropMissing{
    .name = "DropMissing",
    .infer = infer_ragged,
    .kernel =
        [](KernelArgs& args) {
          const Value& keys = args.input(0);
          Value& kept = args.output(0, {keys.size()});
          if (keys.dtype() == DType::kString) {
            return kept.resize({keep_elements(args, [&](int64_t entry, int64_t) {
              const std::string_view key = keys.string(entry);
              if (!key.empty()) kept.append_string(key);
              return !key.empty();
            })});
          }
          const auto from = keys.data<int64_t>();
          const auto to = kept.mutable_data<int64_t>();
          kept.resize(
              {keep_elements(args, [=](int64_t entry, int64_t place) { return (to[place] = from[entry]) != -1; })});
        },
};

// (the ids' splits, weights, their splits, [source]).
void match_weights(KernelArgs& args) {
  const auto splits = args.input(0).data<int64_t>();
  const auto weights = args.input(1).data<float>();
  const auto weight_splits = checked_splits(args.node(), args.input(2), std::ssize(weights));
  const auto& what = args.attrs().get<std::string>("what");
  if (splits.size() != weight_splits.size()) {
    fail("{} has {} rows of ids and {} of weights.", what, splits.size() - 1, weight_splits.size() - 1);
  }
  checked_splits(args.node(), args.input(0), splits.back());
  const Value* source = args.num_inputs() > 3 && args.input(3).size() == std::ssize(weights) ? &args.input(3) : nullptr;

  const auto out = args.output(0, {splits.back()}).mutable_data<float>();
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    const int64_t wanted = splits[row + 1] - splits[row], given = weight_splits[row + 1] - weight_splits[row];
    int64_t found = 0;
    for (int64_t i = weight_splits[row]; i < weight_splits[row + 1] && wanted > 0; ++i) {
      if (given != wanted && (source ? is_missing(*source, i) : weights[i] == 0)) continue;
      if (found < wanted) out[splits[row] + found] = weights[i];
      ++found;
    }
    if (found != wanted) {
      fail("{} has {} values and {} weights in row {} of a batch. Give each value one weight.", what, wanted, given,
           row);
    }
  }
}

const OpDef kAlignWeights{
    .name = "AlignWeights",
    .infer = [](const Node&) { return Types{kScalesType}; },
    .kernel = match_weights,
};

void expect_one_each(const Node& node, const Value& ids, const Value& weights) {
  if (ids.size() != weights.size()) node.reject("it has {} ids and {} weights.", ids.size(), weights.size());
}

void prune(KernelArgs& args) {
  const auto ids = args.input(0).data<int64_t>();
  const auto splits = checked_splits(args.node(), args.input(1), std::ssize(ids));
  if (args.num_inputs() > 2) expect_one_each(args.node(), args.input(0), args.input(2));
  const float* weights = args.num_inputs() > 2 ? args.input(2).data<float>().data() : nullptr;
  const bool positive_only = args.attrs().get<bool>("positive_only");
  const Shape most{std::ssize(ids) + std::ssize(splits)};
  const auto kept_ids = args.output(0, most).mutable_data<int64_t>();
  const auto kept_splits = args.output(1, {std::ssize(splits)}).mutable_data<int64_t>();
  const auto kept_weights = args.output(2, most).mutable_data<float>();

  int64_t kept = kept_splits[0] = 0;
  const auto keep = [&](int64_t id, float weight) {
    kept_ids[kept] = id;
    kept_weights[kept++] = weight;
  };
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    const int64_t first = splits[row], count = splits[row + 1] - first;
    if (weights == nullptr && count <= 1 && first < std::ssize(ids)) {
      const int64_t id = ids[first] | (count - 1);  // The usual row, with no branch on whether its id is missing.
      keep(std::max<int64_t>(id, 0), static_cast<float>(id >= 0));
    } else {
      for (int64_t i = first; i < first + count; ++i) {
        const float weight = weights ? weights[i] : 1;
        if (ids[i] >= 0 && (weight > 0 || !positive_only)) keep(ids[i], weight);
      }
      if (kept == kept_splits[row]) keep(0, 0);
    }
    kept_splits[row + 1] = kept;
  }
  for (const size_t result : {0, 2}) args.outputs()[result].value.resize({kept});
}

// (ids, splits, [weights]) to the same three.
const OpDef kPruneIds{
    .name = "PruneIds",
    .infer = [](const Node&) { return Types{kIdsType, kIdsType, kScalesType}; },
    .kernel = prune,
};

// (weights, splits): each weight over its row's sum, or with "sqrtn" over the root of its sum of squares.
const OpDef kNormalizeRows{
    .name = "NormalizeRows",
    .infer = same_as_input,
    .kernel =
        [](KernelArgs& args) {
          const auto weights = args.input(0).data<float>();
          const auto splits = checked_splits(args.node(), args.input(1), std::ssize(weights));
          const bool sqrtn = args.attrs().get<bool>("sqrtn");
          const auto out = args.output(0, args.input(0).shape()).mutable_data<float>();
          for (size_t row = 0; row + 1 < splits.size(); ++row) {
            float total = 0;
            for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
              total += sqrtn ? weights[i] * weights[i] : weights[i];
            }
            if (sqrtn) total = std::sqrt(total);
            for (int64_t i = splits[row]; i < splits[row + 1]; ++i) out[i] = total == 0 ? 0 : weights[i] / total;
          }
        },
};

const OpDef kMultiHot{
    .name = "MultiHot",
    .infer =
        [](const Node& node) { return Types{{DType::kFloat32, {Shape::kUnknown, node.attrs.get<int64_t>("depth")}}}; },
    .kernel =
        [](KernelArgs& args) {
          const int64_t depth = args.attrs().get<int64_t>("depth");
          const auto ids = checked_ids(args.node(), args.input(0), depth);
          const auto splits = checked_splits(args.node(), args.input(1), std::ssize(ids));
          expect_one_each(args.node(), args.input(0), args.input(2));
          const auto scales = args.input(2).data<float>();
          const auto out = as_mutable_matrix(args.output(0, {std::ssize(splits) - 1, depth}));
          std::fill_n(out.data, out.rows * depth, 0);
          for (int64_t row = 0; row < out.rows; ++row) {
            for (int64_t i = splits[row]; i < splits[row + 1]; ++i) out.row(row)[ids[i]] += scales[i];
          }
        },
};

RaggedTensor make_ragged(const OpDef& op, const Tensor& dense) {
  const NodePtr node = make_node(op, {dense});
  return {{node, 0}, {node, 1}};
}

}  // namespace

RaggedTensor to_ragged(const Tensor& dense) { return make_ragged(kToRagged, dense); }

RaggedTensor drop_missing(const Tensor& dense) { return make_ragged(kDropMissing, dense); }

Tensor align_weights(const RaggedTensor& ids, const RaggedTensor& weights, const Tensor& source,
                     const std::string& what) {
  Tensors inputs{ids.row_splits, weights.values, weights.row_splits};
  if (source.defined()) inputs.push_back(source);
  return make_op(kAlignWeights, std::move(inputs), {{"what", what}});
}

ScaledIds scale_ids(const RaggedTensor& ids, const Tensor& weights, Combiner combiner) {
  Tensors inputs{ids.values, ids.row_splits};
  if (weights.defined()) inputs.push_back(weights);
  const NodePtr kept =
      make_node(kPruneIds, std::move(inputs), {{"positive_only", weights.defined() && combiner != Combiner::kSum}});
  ScaledIds result{{kept, 0}, {kept, 1}, {kept, 2}};
  if (combiner != Combiner::kSum) {
    result.scales =
        make_op(kNormalizeRows, {result.scales, result.row_splits}, {{"sqrtn", combiner == Combiner::kSqrtN}});
  }
  return result;
}

Tensor multi_hot(const ScaledIds& entries, int64_t depth) {
  return make_op(kMultiHot, {entries.ids, entries.row_splits, entries.scales}, {{"depth", depth}});
}

OpList ragged_ops() { return {&kToRagged, &kDropMissing, &kAlignWeights, &kPruneIds, &kNormalizeRows, &kMultiHot}; }

}  // namespace reckon
