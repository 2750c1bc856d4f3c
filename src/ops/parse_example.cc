#include <algorithm>
#include <unordered_map>

#include "formats/example.h"
#include "ops/checks.h"
#include "ops/examples.h"
#include "ops/families.h"
#include "reckon/ops/parsing.h"

namespace reckon {
namespace {

// The op's inputs are the examples, and then for each feature its defaults: one row, or none if it is required. Their
// dtype and the shape of a row are the feature's. Attributes: "keys", and "ragged", with a 1 or 0 for each.
struct Spec : AttrObject {
  explicit Spec(const Attrs& attrs)
      : keys(attrs.get<Value>("keys")), ragged(attrs.get<std::vector<int64_t>>("ragged")) {
    if (keys.dtype() != DType::kString || keys.size() != std::ssize(ragged)) {
      fail("ParseExample: {} are not the keys of {} features.", keys, ragged.size());
    }
    for (int64_t i = 0; i < keys.size(); ++i) places[keys.string(i)] = i;
  }

  Value keys;
  std::vector<int64_t> ragged;
  std::unordered_map<std::string_view, int64_t> places;
};

struct Wanted {
  std::string_view key;
  DType dtype;
  std::optional<Shape> shape;  // Unset for a ragged feature, which has two results.
  const Value& defaults;
};

struct Scratch {
  std::vector<WireList> lists;  // For each feature, those of all the examples.
  std::tuple<std::vector<std::string_view>, std::vector<float>, std::vector<int64_t>> values;
};

Value defaults_of(const std::string& key, const FeatureSpec& spec) {
  const DType dtype = std::visit([](const auto& feature) { return feature.dtype; }, spec);
  expect_storable(key, dtype);
  const auto* fixed = std::get_if<FixedLenFeature>(&spec);
  if (!fixed) return {dtype, {0}};
  if (!fixed->shape.is_fully_defined()) {
    fail("The FixedLenFeature {} needs a known shape, not {}. Use a VarLenFeature.", quote(key), fixed->shape);
  }
  if (!fixed->default_value.defined()) return {dtype, Shape{0}.concatenate(fixed->shape)};

  const Value given = value_of(adapt_literal(fixed->default_value, dtype));
  Value row(dtype, Shape{1}.concatenate(fixed->shape));
  if (given.dtype() != dtype || (given.size() != row.size() && given.size() != 1)) {
    fail("The feature {} is {} {}, so its default_value cannot be {} {}.", quote(key), dtype, fixed->shape,
         given.dtype(), given.shape());
  }
  for (int64_t i = 0; i < row.size(); ++i) row.copy_elements(i, given, i % given.size(), 1);
  return row;
}

class Parser {
 public:
  explicit Parser(KernelArgs& args)
      : args_(args),
        examples_(args.input(0)),
        spec_(args.attrs().object<Spec>(kPrepared)),
        scratch_(args.scratch<Scratch>()) {}

  void parse() {
    const int64_t rows = examples_.size();
    scratch_.lists.assign(spec_.keys.size() * rows, {});
    for (int64_t row = 0; row < rows; ++row) {
      const auto keep = [&](std::string_view key, WireList list) {
        const auto found = spec_.places.find(key);
        if (found != spec_.places.end()) scratch_.lists[found->second * rows + row] = list;
      };
      if (!for_each_feature(examples_.string(row), keep)) refuse_bytes(row);
    }
    for (int64_t i = 0; i < spec_.keys.size(); ++i) {
      const Value& defaults = args_.input(i + 1);
      if (defaults.shape()[0] > 1) args_.node().reject("{} has several defaults.", quote(spec_.keys.string(i)));
      const Wanted feature{spec_.keys.string(i), defaults.dtype(),
                           spec_.ragged[i] != 0 ? std::nullopt : std::optional(defaults.shape().slice(1)), defaults};
      const std::span<const WireList> lists = std::span(scratch_.lists).subspan(i * rows, rows);
      if (feature.dtype == DType::kString) gather<std::string_view>(feature, lists);
      if (feature.dtype == DType::kFloat32) gather<float>(feature, lists);
      if (feature.dtype == DType::kInt64) gather<int64_t>(feature, lists);
    }
  }

 private:
  template <class T>
  void gather(const Wanted& feature, std::span<const WireList> lists) {
    auto& values = std::get<std::vector<T>>(scratch_.values);
    values.clear();
    const std::span<int64_t> splits = feature.shape
                                          ? std::span<int64_t>()
                                          : args_.output(result_ + 1, {examples_.size() + 1}).mutable_data<int64_t>();
    if (!feature.shape) splits[0] = 0;
    for (int64_t row = 0; row < examples_.size(); ++row) {
      append_row(feature, row, lists[row], values);
      if (!feature.shape) splits[row + 1] = std::ssize(values);
    }

    Value& out =
        args_.output(result_, feature.shape ? examples_.shape().concatenate(*feature.shape) : Shape{splits.back()});
    if constexpr (std::same_as<T, std::string_view>) {
      for (const std::string_view value : values) out.append_string(value);
    } else {
      std::ranges::copy(values, out.mutable_data<T>().begin());
    }
    result_ += feature.shape ? 1 : 2;
  }

  template <class T>
  void append_row(const Wanted& feature, int64_t row, const WireList& list, std::vector<T>& values) const {
    if (list.kind == WireList::Kind::kNone) {
      if (feature.shape && feature.defaults.shape()[0] == 0) refuse_missing(feature, row);
      for (int64_t i = 0; i < feature.defaults.size(); ++i) {
        if constexpr (std::same_as<T, std::string_view>) {
          values.push_back(feature.defaults.string(i));
        } else {
          values.push_back(feature.defaults.data<T>()[i]);
        }
      }
      return;
    }
    if (const DType stored = list.dtype(); stored != feature.dtype) {
      args_.node().reject("{} holds {} in {}, and its spec says {}. Change the spec's dtype.", quote(feature.key),
                          stored, name_of_example(examples_, row), feature.dtype);
    }
    const int64_t before = std::ssize(values);
    if (!append_values(list, values)) refuse_bytes(row);
    if (feature.shape && std::ssize(values) - before != feature.shape->num_elements()) {
      args_.node().reject("{} has {} values in {}, and its shape {} needs {}. Change that, or use a VarLenFeature.",
                          quote(feature.key), std::ssize(values) - before, name_of_example(examples_, row),
                          *feature.shape, feature.shape->num_elements());
    }
  }

  [[noreturn]] void refuse_bytes(int64_t row) const {
    args_.node().reject("{} is damaged, or is not a serialized Example: {}.", name_of_example(examples_, row),
                        quote(examples_.string(row)));
  }

  [[noreturn]] void refuse_missing(const Wanted& feature, int64_t row) const {
    std::vector<std::string> keys;
    std::ignore = for_each_feature(examples_.string(row), [&](std::string_view key, WireList list) {
      if (list.kind != WireList::Kind::kNone) keys.emplace_back(key);
    });
    args_.node().reject("{} lacks the feature {}, which has no default_value. {}", name_of_example(examples_, row),
                        quote(feature.key), suggest(feature.key, keys));
  }

  KernelArgs& args_;
  const Value& examples_;
  const Spec& spec_;
  Scratch& scratch_;
  size_t result_ = 0;
};

Types infer_features(const Node& node) {
  expect_dtype(node, 0, DType::kString);
  expect_examples(node, node.shape(0));
  const Shape batch = node.attrs.get<bool>("single") ? Shape{} : node.shape(0);
  const int64_t splits = batch.is_fully_defined() ? batch.num_elements() + 1 : Shape::kUnknown;
  const auto& spec = node.attrs.object<Spec>(kPrepared);
  if (spec.ragged.size() != node.inputs.size() - 1) {
    node.reject("it has {} features and {} defaults.", spec.ragged.size(), node.inputs.size() - 1);
  }
  Types types;
  for (size_t i = 1; i < node.inputs.size(); ++i) {
    expect_storable(spec.keys.string(static_cast<int64_t>(i) - 1), node.dtype(i));
    const bool is_ragged = spec.ragged[i - 1] != 0;
    types.push_back({node.dtype(i), is_ragged ? Shape{Shape::kUnknown} : batch.concatenate(node.shape(i).slice(1))});
    if (is_ragged) types.push_back({DType::kInt64, {splits}});
  }
  if (types.empty()) node.reject("the spec is empty. Name at least one feature.");
  return types;
}

const OpDef kParseExample{
    .name = "ParseExample",
    .prepare = prepare_as<Spec>,
    .infer = infer_features,
    .kernel =
        [](KernelArgs& args) {
          expect_examples(args.node(), args.input(0).shape());
          Parser(args).parse();
        },
    .gradient = zero_gradient,
};

Nest parse_in_one_node(const Tensor& serialized, const ParseSpec& features, bool is_single) {
  Tensors inputs{serialized};
  std::vector<int64_t> ragged;
  for (const auto& [key, feature] : features) {
    inputs.push_back(to_tensor(defaults_of(key, feature)));
    ragged.push_back(std::holds_alternative<VarLenFeature>(feature) ? 1 : 0);
  }
  const NodePtr node = make_node(kParseExample, std::move(inputs),
                                 {{"keys", Value::of(keys_of(features))}, {"ragged", ragged}, {"single", is_single}});
  Nest parsed;
  int result = 0;
  for (const auto& [key, feature] : features) {
    const Tensor values(node, result++);
    parsed.set(key, std::holds_alternative<VarLenFeature>(feature) ? Nest(RaggedTensor{values, {node, result++}})
                                                                   : Nest(values));
  }
  return parsed;
}

Nest parse(const Tensor& serialized, ParseSpec features, bool is_single) {
  std::map<std::string, Tensor> padded;
  for (const auto& [key, feature] : features) {
    const auto* steps = std::get_if<FixedLenSequenceFeature>(&feature);
    if (steps) padded[key] = parse_padded_feature(serialized, key, *steps, is_single);
  }
  std::erase_if(features, [&](const auto& entry) { return padded.contains(entry.first); });
  Nest parsed = features.empty() && !padded.empty() ? Nest() : parse_in_one_node(serialized, features, is_single);
  for (const auto& [key, tensor] : padded) parsed.set(key, tensor);
  return parsed;
}

}  // namespace

void expect_storable(std::string_view key, DType dtype) {
  if (dtype != DType::kString && dtype != DType::kFloat32 && dtype != DType::kInt64) {
    fail("The feature {} is {}, and an Example holds only float32, int64 and string. Parse one of those, and cast it.",
         quote(key), dtype);
  }
}

void expect_examples(const Node& node, const Shape& shape) {
  if (node.attrs.get<bool>("single") && shape.rank() > 0) {
    node.reject(
        "a single example is a scalar, not of shape {}. Use parse_example or parse_sequence_example for a batch.",
        shape);
  }
  if (shape.rank() > 1) node.reject("it takes a scalar or a vector, not shape {}. Reshape it.", shape);
}

std::string name_of_example(const Value& examples, int64_t row) {
  return examples.shape().rank() == 0 ? "the example" : fmt::format("example {} of the batch", row);
}

Nest parse_example(const Tensor& serialized, const ParseSpec& features) {
  return parse(serialized, features, /*is_single=*/false);
}

Nest parse_single_example(const Tensor& serialized, const ParseSpec& features) {
  return parse(serialized, features, /*is_single=*/true);
}

OpList parse_example_ops() { return {&kParseExample}; }

}  // namespace reckon
