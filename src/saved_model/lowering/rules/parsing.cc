// Ops that take records apart.
#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

using Strings = std::vector<std::string>;

// Always as a batch, since TF gives no row splits for a single Example.
Outputs lower_parse_example(const Site& n) {
  const Value& keys = n.node.attrs.get<Value>("keys");
  const Ints& is_ragged = n.integers("ragged");
  Strings dense_keys, ragged_keys;
  Outputs defaults;
  std::vector<Shape> shapes;
  std::vector<Type> ragged_types;
  for (int64_t i = 0; i < keys.size(); ++i) {
    (is_ragged[i] != 0 ? ragged_keys : dense_keys).emplace_back(keys.string(i));
    if (is_ragged[i] != 0) {
      ragged_types.emplace_back(n.node.dtype(i + 1));
      continue;
    }
    const Shape& shape = shapes.emplace_back(n.node.shape(i + 1).slice(1));
    const bool is_required = n.node.shape(i + 1)[0] == 0;
    defaults.push_back(reshape(n[i + 1], is_required ? Ints{0} : Ints(shape.dims().begin(), shape.dims().end())));
  }

  const Outputs parsed =
      multi_op("ParseExampleV2", {flatten(n[0]), Strings(), Strings(), dense_keys, ragged_keys, defaults},
               {{"num_sparse", 0},
                {"sparse_types", std::vector<Type>()},
                {"dense_shapes", shapes},
                {"ragged_value_types", ragged_types},
                {"ragged_split_types", std::vector<Type>(ragged_types.size(), DType::kInt64)}});
  Outputs results;
  size_t dense = 0, ragged = shapes.size();
  for (const int64_t has_splits : is_ragged) {
    if (has_splits != 0) {
      results.insert(results.end(), {parsed[ragged], parsed[ragged + ragged_types.size()]});
      ++ragged;
    } else {
      const Output values = parsed[dense++];
      results.push_back(n.rank(0) == 1 ? values : reshape(values, join({shape_of(n[0]), part(shape_of(values), 1)})));
    }
  }
  return results;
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
      {"ParseExample", lower_parse_example},
      {"DecodeCSV", lower_decode_csv},
      {"DecodeRaw", lower_decode_raw},
  };
}

}  // namespace reckon::tf
