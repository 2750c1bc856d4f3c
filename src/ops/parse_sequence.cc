// Features that come in steps. Each has a node of its own, with the attributes "key", "single" and "padding", a scalar
// of the feature's dtype. Those with steps of one size have that "shape" too.
#include <algorithm>
#include <numeric>

#include "formats/example.h"
#include "ops/checks.h"
#include "ops/examples.h"
#include "ops/families.h"

namespace reckon {
namespace {

// One feature of all the examples.
template <class T>
struct Sequences {
  std::vector<T> values;
  std::vector<int64_t> step_sizes;  // Only for a feature list.
  std::vector<int64_t> lengths;     // The steps of each example.

  [[nodiscard]] int64_t longest() const { return lengths.empty() ? 0 : std::ranges::max(lengths); }
};

template <class T>
class SequenceParser {
 public:
  explicit SequenceParser(KernelArgs& args)
      : args_(args),
        examples_(args.input(0)),
        key_(args.attrs().get<std::string>("key")),
        padding_(args.attrs().get<Value>("padding")),
        shape_(args.attrs().find<Shape>("shape")),
        read_(args.scratch<Sequences<T>>()) {
    expect_examples(args.node(), examples_.shape());
    read_.values.clear(), read_.step_sizes.clear(), read_.lengths.clear();
  }

  void read_features() {
    const int64_t stride = shape_->num_elements();
    for (int64_t row = 0; row < examples_.size(); ++row) {
      WireList found;
      const auto keep = [&](std::string_view key, WireList list) { found = key == key_ ? list : found; };
      if (!for_each_feature(examples_.string(row), keep)) refuse_bytes(row);
      const int64_t count = append(found, row);
      if (count % stride != 0) {
        args_.node().reject("{} has {} values in {}, and each step of shape {} needs {}. Change that shape.",
                            quote(key_), count, name_of_example(examples_, row), *shape_, stride);
      }
      read_.lengths.push_back(count / stride);
    }
  }

  void read_feature_lists(bool allow_missing) {
    for (int64_t row = 0; row < examples_.size(); ++row) {
      std::optional<std::string_view> found;
      const auto keep = [&](std::string_view key, std::string_view steps) { found = key == key_ ? steps : found; };
      if (!for_each_feature_list(examples_.string(row), keep)) refuse_bytes(row);
      if (!found && !allow_missing) refuse_missing(row);
      read_.lengths.push_back(0);
      if (!for_each_step(found.value_or(""), [&](WireList list) { read_step(list, row); })) refuse_bytes(row);
    }
  }

  void write_padded() {
    const int64_t longest = read_.longest(), stride = shape_->num_elements();
    Value& out = args_.output(0, examples_.shape().concatenate({longest}).concatenate(*shape_));
    std::span<const T> rest = read_.values;
    int64_t at = 0;
    for (const int64_t length : read_.lengths) {
      put(out, at, rest.first(length * stride));
      rest = rest.subspan(length * stride);
      for (int64_t i = length * stride; i < longest * stride; ++i) out.copy_elements(at + i, padding_, 0, 1);
      at += longest * stride;
    }
  }

  void write_ragged() {
    put(args_.output(0, {std::ssize(read_.values)}), 0, read_.values);
    const int64_t longest = read_.longest();
    const std::span<int64_t> splits =
        args_.output(1, {examples_.size() * longest + 1}).template mutable_data<int64_t>();
    std::ranges::fill(splits, 0);
    auto sizes = read_.step_sizes.begin();
    for (int64_t row = 0; row < examples_.size(); sizes += read_.lengths[row++]) {
      std::copy_n(sizes, read_.lengths[row], splits.begin() + 1 + row * longest);
    }
    std::partial_sum(splits.begin(), splits.end(), splits.begin());
  }

  void write_lengths(size_t result) {
    std::ranges::copy(read_.lengths, args_.output(result, examples_.shape()).template mutable_data<int64_t>().begin());
  }

 private:
  static void put(Value& out, int64_t at, std::span<const T> values) {
    if constexpr (std::same_as<T, std::string_view>) {
      for (const std::string_view value : values) out.append_string(value);
    } else {
      std::ranges::copy(values, out.mutable_data<T>().begin() + at);
    }
  }

  // Returns the number of values.
  int64_t append(const WireList& list, int64_t row) {
    if (list.kind != WireList::Kind::kNone && list.dtype() != padding_.dtype()) {
      args_.node().reject("{} holds {} in {}, and its spec says {}. Change the spec's dtype.", quote(key_),
                          list.dtype(), name_of_example(examples_, row), padding_.dtype());
    }
    const int64_t before = std::ssize(read_.values);
    if (!append_values(list, read_.values)) refuse_bytes(row);
    return std::ssize(read_.values) - before;
  }

  void read_step(const WireList& list, int64_t row) {
    const int64_t count = append(list, row);
    if (shape_ && count != shape_->num_elements()) {
      args_.node().reject(
          "{} has {} values at step {} of {}, and its shape {} needs {}. Change that, or use a VarLenFeature.",
          quote(key_), count, read_.lengths.back(), name_of_example(examples_, row), *shape_, shape_->num_elements());
    }
    read_.step_sizes.push_back(count);
    ++read_.lengths.back();
  }

  [[noreturn]] void refuse_bytes(int64_t row) const {
    args_.node().reject("{} is damaged, or is not a serialized Example or SequenceExample: {}.",
                        name_of_example(examples_, row), quote(examples_.string(row)));
  }

  [[noreturn]] void refuse_missing(int64_t row) const {
    std::vector<std::string> keys;
    std::ignore = for_each_feature_list(examples_.string(row),
                                        [&](std::string_view key, std::string_view) { keys.emplace_back(key); });
    args_.node().reject("{} lacks the feature list {}, and allow_missing is not set. {}",
                        name_of_example(examples_, row), quote(key_), suggest(key_, keys));
  }

  KernelArgs& args_;
  const Value& examples_;
  const std::string& key_;
  const Value& padding_;
  const Shape* shape_;
  Sequences<T>& read_;
};

template <class Body>
void with_parser(KernelArgs& args, const Body& body) {
  const DType dtype = args.node().types[0].dtype;
  if (dtype == DType::kString) body(SequenceParser<std::string_view>(args));
  if (dtype == DType::kFloat32) body(SequenceParser<float>(args));
  if (dtype == DType::kInt64) body(SequenceParser<int64_t>(args));
}

TensorType lengths_type(const Node& node) {
  return {DType::kInt64, node.attrs.get<bool>("single") ? Shape{} : node.shape(0)};
}

TensorType values_type(const Node& node) {
  expect_dtype(node, 0, DType::kString);
  expect_examples(node, node.shape(0));
  const std::string& key = node.attrs.get<std::string>("key");
  const Value& padding = node.attrs.get<Value>("padding");
  expect_storable(key, padding.dtype());
  if (padding.size() != 1) {
    node.reject("the default_value of {} must be one value, not {}.", quote(key), padding.shape());
  }
  const Shape* shape = node.attrs.find<Shape>("shape");
  if (!shape) return {padding.dtype(), {Shape::kUnknown}};
  if (shape->num_elements() < 1) {
    node.reject("the shape of {} is that of one step, so it must be known and not empty; it is {}.", quote(key),
                *shape);
  }
  return {padding.dtype(), lengths_type(node).shape.concatenate({Shape::kUnknown}).concatenate(*shape)};
}

const OpDef kParsePaddedFeature{
    .name = "ParsePaddedFeature",
    .infer = [](const Node& node) { return Types{values_type(node)}; },
    .kernel =
        [](KernelArgs& args) {
          with_parser(args, [](auto parser) {
            parser.read_features();
            parser.write_padded();
          });
        },
    .gradient = zero_gradient,
};

// It has the attribute "allow_missing" too.
const OpDef kParseFeatureList{
    .name = "ParseFeatureList",
    .infer = [](const Node& node) { return Types{values_type(node), lengths_type(node)}; },
    .kernel =
        [](KernelArgs& args) {
          with_parser(args, [allow_missing = args.attrs().get<bool>("allow_missing")](auto parser) {
            parser.read_feature_lists(allow_missing);
            parser.write_padded();
            parser.write_lengths(1);
          });
        },
    .gradient = zero_gradient,
};

const OpDef kParseRaggedFeatureList{
    .name = "ParseRaggedFeatureList",
    .infer =
        [](const Node& node) {
          return Types{values_type(node), {DType::kInt64, {Shape::kUnknown}}, lengths_type(node)};
        },
    .kernel =
        [](KernelArgs& args) {
          with_parser(args, [](auto parser) {
            parser.read_feature_lists(/*allow_missing=*/true);
            parser.write_ragged();
            parser.write_lengths(2);
          });
        },
    .gradient = zero_gradient,
};

Value zero_padding(const std::string& key, DType dtype) {
  expect_storable(key, dtype);
  return Value::zeros(dtype, {});
}

NodePtr parse_feature_list(const Tensor& serialized, const std::string& key, const FeatureSpec& spec, bool is_single) {
  const DType dtype = std::visit([](const auto& feature) { return feature.dtype; }, spec);
  Attrs attrs{{"key", key}, {"single", is_single}, {"padding", zero_padding(key, dtype)}};
  if (std::holds_alternative<VarLenFeature>(spec)) return make_node(kParseRaggedFeatureList, {serialized}, attrs);
  const auto* fixed = std::get_if<FixedLenSequenceFeature>(&spec);
  if (!fixed) fail("The feature list {} cannot be a FixedLenFeature. Use a FixedLenSequenceFeature.", quote(key));
  if (fixed->default_value.defined()) {
    fail("The feature list {} cannot have a default_value: it is padded with 0 or \"\". Remove it.", quote(key));
  }
  attrs.set("shape", fixed->shape);
  attrs.set("allow_missing", fixed->allow_missing);
  return make_node(kParseFeatureList, {serialized}, attrs);
}

ParsedSequenceExamples parse_sequences(const Tensor& serialized, const ParseSpec& context, const ParseSpec& lists,
                                       bool is_single) {
  if (context.empty() && lists.empty()) fail("context_features and sequence_features are both empty. Name a feature.");
  ParsedSequenceExamples parsed{Nest::map({}), Nest::map({}), Nest::map({})};
  if (!context.empty()) parsed.context = (is_single ? parse_single_example : parse_example)(serialized, context);
  for (const auto& [key, spec] : lists) {
    const Tensors results = outputs_of(parse_feature_list(serialized, key, spec, is_single));
    const bool is_ragged = std::holds_alternative<VarLenFeature>(spec);
    parsed.feature_lists.set(key, is_ragged ? Nest(RaggedTensor{results[0], results[1]}) : Nest(results[0]));
    parsed.lengths.set(key, results.back());
  }
  return parsed;
}

}  // namespace

Tensor parse_padded_feature(const Tensor& serialized, const std::string& key, const FixedLenSequenceFeature& feature,
                            bool is_single) {
  if (!feature.allow_missing) {
    fail("The FixedLenSequenceFeature {} needs allow_missing, unless it is one of sequence_features.", quote(key));
  }
  const Value padding = feature.default_value.defined() ? value_of(adapt_literal(feature.default_value, feature.dtype))
                                                        : zero_padding(key, feature.dtype);
  if (padding.dtype() != feature.dtype) {
    fail("The feature {} is {}, so its default_value cannot be {}.", quote(key), feature.dtype, padding.dtype());
  }
  return make_op(kParsePaddedFeature, {serialized},
                 {{"key", key}, {"single", is_single}, {"padding", padding}, {"shape", feature.shape}});
}

ParsedSequenceExample parse_single_sequence_example(const Tensor& serialized, const ParseSpec& context_features,
                                                    const ParseSpec& sequence_features) {
  ParsedSequenceExamples parsed = parse_sequences(serialized, context_features, sequence_features, /*is_single=*/true);
  return {std::move(parsed.context), std::move(parsed.feature_lists)};
}

ParsedSequenceExamples parse_sequence_example(const Tensor& serialized, const ParseSpec& context_features,
                                              const ParseSpec& sequence_features) {
  return parse_sequences(serialized, context_features, sequence_features, /*is_single=*/false);
}

OpList parse_sequence_ops() { return {&kParsePaddedFeature, &kParseFeatureList, &kParseRaggedFeatureList}; }

}  // namespace reckon
