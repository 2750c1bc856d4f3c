// Ops that take records apart.
#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

using Strings = std::vector<std::string>;

// TF always gets a batch, since it gives no row splits for a single record. This takes the axis away again.
Output like_records(const Site& n, Output rows) {
  return n.rank(0) == 1 ? rows : reshape(rows, join({shape_of(n[0]), part(shape_of(rows), 1)}));
}

struct WantedFeatures {
  // The dense ones, the ragged ones' values, and then their splits.
  [[nodiscard]] Outputs parse(Output examples) const {
    return multi_op("ParseExampleV2", {flatten(examples), Strings(), Strings(), dense_keys, ragged_keys, defaults},
                    {{"num_sparse", 0},
                     {"sparse_types", std::vector<Type>()},
                     {"dense_shapes", shapes},
                     {"ragged_value_types", ragged_types},
                     {"ragged_split_types", std::vector<Type>(ragged_types.size(), DType::kInt64)}});
  }

  Strings dense_keys;
  std::vector<Shape> shapes;
  Outputs defaults;
  Strings ragged_keys;
  std::vector<Type> ragged_types;
};

Outputs lower_parse_example(const Site& n) {
  const Value& keys = n.node.attrs.get<Value>("keys");
  const Ints& is_ragged = n.integers("ragged");
  WantedFeatures wanted;
  for (int64_t i = 0; i < keys.size(); ++i) {
    (is_ragged[i] != 0 ? wanted.ragged_keys : wanted.dense_keys).emplace_back(keys.string(i));
    if (is_ragged[i] != 0) {
      wanted.ragged_types.emplace_back(n.node.dtype(i + 1));
      continue;
    }
    const auto sizes = wanted.shapes.emplace_back(n.node.shape(i + 1).slice(1)).dims();
    const bool is_required = n.node.shape(i + 1)[0] == 0;
    wanted.defaults.push_back(reshape(n[i + 1], is_required ? Ints{0} : Ints(sizes.begin(), sizes.end())));
  }

  const Outputs parsed = wanted.parse(n[0]);
  Outputs results;
  size_t dense = 0, ragged = wanted.dense_keys.size();
  for (const int64_t has_splits : is_ragged) {
    if (has_splits != 0) {
      results.insert(results.end(), {parsed[ragged], parsed[ragged + wanted.ragged_keys.size()]});
      ++ragged;
    } else {
      results.push_back(like_records(n, parsed[dense++]));
    }
  }
  return results;
}

Output lower_padded_feature(const Site& n) {
  const WantedFeatures wanted{.dense_keys = {n.text("key")},
                              .shapes = {Shape{Shape::kUnknown}.concatenate(n.shape("shape"))},
                              .defaults = {reshape(constant(n.node.attrs.get<Value>("padding")), Ints())}};
  return like_records(n, wanted.parse(n[0])[0]);
}

// Values and lengths for a dense list. For a ragged one, values, the records' splits of steps, and the steps' of
// values.
Outputs parse_feature_list(const Site& n, bool is_dense) {
  const size_t dense = is_dense ? 1 : 0, ragged = 1 - dense;
  const Output may_be_missing = constant(Ints(dense, is_dense && n.flag("allow_missing") ? 1 : 0), DType::kBool);
  const Strings none;
  return multi_op("ParseSequenceExampleV2",
                  {flatten(n[0]), none, none, none, none, none, Strings(dense, n.text("key")),
                   Strings(ragged, n.text("key")), may_be_missing},
                  {{"Nfeature_list_dense", static_cast<int64_t>(dense)},
                   {"feature_list_dense_types", std::vector<Type>(dense, n.dtype())},
                   {"feature_list_dense_shapes", std::vector(dense, is_dense ? n.shape("shape") : Shape())},
                   {"feature_list_ragged_value_types", std::vector<Type>(ragged, n.dtype())},
                   {"feature_list_ragged_split_types", std::vector<Type>(ragged, DType::kInt64)}});
}

Outputs lower_dense_list(const Site& n) {
  const Outputs parsed = parse_feature_list(n, /*is_dense=*/true);
  return {like_records(n, parsed[0]), like_records(n, parsed[1])};
}

// We pad each record with empty steps, up to the longest.
Outputs lower_ragged_list(const Site& n) {
  const Outputs parsed = parse_feature_list(n, /*is_dense=*/false);
  const Output steps = op("Minimum", {padded_places(parsed[1]), expand_dims(part(parsed[1], 1), 1)});
  return {parsed[0], join({gather(parsed[2], flatten(steps)), part(parsed[2], -1)}),
          like_records(n, row_lengths(parsed[1]))};
}

Outputs lower_decode_csv(const Site& n) {
  return multi_op("DecodeCSV", {n[0], Outputs(n.inputs.begin() + 1, n.inputs.end())},
                  {{"field_delim", n.text("field_delim")},
                   {"use_quote_delim", n.flag("use_quote_delim")},
                   {"na_value", n.text("na_value")},
                   {"select_cols", n.integers("select_cols")}});
}

Output lower_decode_raw(const Site& n) {
  const bool is_bool = n.dtype() == DType::kBool;
  const AttrValues attrs{{"out_type", is_bool ? DType::kUInt8 : n.dtype()}, {"little_endian", n.flag("little_endian")}};
  const auto* length = n.node.attrs.find<int64_t>("fixed_length");
  return cast(length ? op("DecodePaddedRaw", {n[0], *length}, attrs) : op("DecodeRaw", {n[0]}, attrs), n.dtype());
}

}  // namespace

Rules parsing_rules() {
  return {
      {"ParseExample", lower_parse_example},  {"ParsePaddedFeature", lower_padded_feature},
      {"ParseFeatureList", lower_dense_list}, {"ParseRaggedFeatureList", lower_ragged_list},
      {"DecodeCSV", lower_decode_csv},        {"DecodeRaw", lower_decode_raw},
  };
}

}  // namespace reckon::tf
