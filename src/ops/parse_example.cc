#include <algorithm>
#include <array>
#include <unordered_map>

#include "formats/example.h"
#include "ops/checks.h"
#include "reckon/ops/parsing.h"

namespace reckon {
namespace {

// In the order of WireList::Kind.
constexpr std::array kListTypes{DType::kVoid, DType::kString, DType::kFloat32, DType::kInt64};

struct Wanted {
  std::string key;
  DType dtype;
  std::optional<Shape> shape;  // Unset for a ragged feature, which has two results.
  Value fallback;              // As many elements as the shape, or no value.
};

struct Spec : AttrObject {
  std::vector<Wanted> features;
  std::unordered_map<std::string_view, size_t> places;
};

struct Scratch {
  std::vector<WireList> lists;  // For each feature, those of all the examples.
  std::tuple<std::vector<std::string_view>, std::vector<float>, std::vector<int64_t>> values;
};

Value default_of(const std::string& key, const FixedLenFeature& feature) {
  if (!feature.default_value.defined()) return {};
  const Value given = value_of(adapt_literal(feature.default_value, feature.dtype));
  const int64_t count = feature.shape.num_elements();
  if (given.dtype() != feature.dtype || (given.size() != count && given.size() != 1)) {
    fail("The feature {} is {} {}, so its default_value cannot be {} {}.", quote(key), feature.dtype, feature.shape,
         given.dtype(), given.shape());
  }
  Value filled(feature.dtype, feature.shape);
  for (int64_t i = 0; i < count; ++i) filled.copy_elements(i, given, i % given.size(), 1);
  return filled;
}

Wanted checked_feature(const std::string& key, const FeatureSpec& feature) {
  const DType dtype = std::visit([](const auto& spec) { return spec.dtype; }, feature);
  if (dtype != DType::kString && dtype != DType::kFloat32 && dtype != DType::kInt64) {
    fail("The feature {} is {}, and an Example holds only float32, int64 and string. Parse one of those, and cast it.",
         quote(key), dtype);
  }
  const auto* fixed = std::get_if<FixedLenFeature>(&feature);
  if (!fixed) return {key, dtype};
  if (!fixed->shape.is_fully_defined()) {
    fail("The FixedLenFeature {} needs a known shape, not {}. Use a VarLenFeature.", quote(key), fixed->shape);
  }
  return {key, dtype, fixed->shape, default_of(key, *fixed)};
}

class Parser {
 public:
  explicit Parser(KernelArgs& args)
      : args_(args),
        examples_(args.input(0)),
        spec_(args.attrs().object<Spec>("spec")),
        scratch_(args.scratch<Scratch>()) {}

  void parse() {
    const int64_t rows = examples_.size();
    scratch_.lists.assign(spec_.features.size() * rows, {});
    for (int64_t row = 0; row < rows; ++row) {
      const auto keep = [&](std::string_view key, WireList list) {
        const auto found = spec_.places.find(key);
        if (found != spec_.places.end()) scratch_.lists[found->second * rows + row] = list;
      };
      if (!for_each_feature(examples_.string(row), keep)) refuse_bytes(row);
    }
    for (size_t i = 0; i < spec_.features.size(); ++i) {
      const Wanted& feature = spec_.features[i];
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
      if (feature.shape && !feature.fallback.has_value()) refuse_missing(feature, row);
      for (int64_t i = 0; i < feature.fallback.size(); ++i) {
        if constexpr (std::same_as<T, std::string_view>) {
          values.push_back(feature.fallback.string(i));
        } else {
          values.push_back(feature.fallback.data<T>()[i]);
        }
      }
      return;
    }
    if (const DType stored = kListTypes[static_cast<size_t>(list.kind)]; stored != feature.dtype) {
      args_.node().reject("{} holds {} in {}, and its spec says {}. Change the spec's dtype.", quote(feature.key),
                          stored, name_of(row), feature.dtype);
    }
    const int64_t before = std::ssize(values);
    if (!append_values(list, values)) refuse_bytes(row);
    if (feature.shape && std::ssize(values) - before != feature.shape->num_elements()) {
      args_.node().reject("{} has {} values in {}, and its shape {} needs {}. Change that, or use a VarLenFeature.",
                          quote(feature.key), std::ssize(values) - before, name_of(row), *feature.shape,
                          feature.shape->num_elements());
    }
  }

  [[nodiscard]] std::string name_of(int64_t row) const {
    return examples_.shape().rank() == 0 ? "the example" : fmt::format("example {} of the batch", row);
  }

  [[noreturn]] void refuse_bytes(int64_t row) const {
    args_.node().reject("{} is damaged, or is not a serialized Example: {}.", name_of(row),
                        quote(examples_.string(row)));
  }

  [[noreturn]] void refuse_missing(const Wanted& feature, int64_t row) const {
    std::vector<std::string> keys;
    std::ignore = for_each_feature(examples_.string(row), [&](std::string_view key, WireList list) {
      if (list.kind != WireList::Kind::kNone) keys.emplace_back(key);
    });
    args_.node().reject("{} lacks the feature {}, which has no default_value. {}", name_of(row), quote(feature.key),
                        suggest(feature.key, keys));
  }

  KernelArgs& args_;
  const Value& examples_;
  const Spec& spec_;
  Scratch& scratch_;
  size_t result_ = 0;
};

void expect_examples(const Node& node, const Shape& shape) {
  if (node.attrs.get<bool>("single") && shape.rank() > 0) {
    node.reject("parse_single_example takes a scalar, not shape {}. Use parse_example for a batch.", shape);
  }
  if (shape.rank() > 1) node.reject("it takes a scalar or a vector, not shape {}. Reshape it.", shape);
}

Types infer_features(const Node& node) {
  expect_dtype(node, 0, DType::kString);
  expect_examples(node, node.shape(0));
  const Shape batch = node.attrs.get<bool>("single") ? Shape{} : node.shape(0);
  const int64_t splits = batch.is_fully_defined() ? batch.num_elements() + 1 : Shape::kUnknown;
  Types types;
  for (const Wanted& feature : node.attrs.object<Spec>("spec").features) {
    types.push_back({feature.dtype, feature.shape ? batch.concatenate(*feature.shape) : Shape{Shape::kUnknown}});
    if (!feature.shape) types.push_back({DType::kInt64, {splits}});
  }
  if (types.empty()) node.reject("the spec is empty. Name at least one feature.");
  return types;
}

const OpDef kParseExample{
    .name = "ParseExample",
    .infer = infer_features,
    .kernel =
        [](KernelArgs& args) {
          expect_examples(args.node(), args.input(0).shape());
          Parser(args).parse();
        },
    .gradient = zero_gradient,
};

Nest parse(const Tensor& serialized, const ParseSpec& features, bool is_single) {
  const auto spec = std::make_shared<Spec>();
  for (const auto& [key, feature] : features) spec->features.push_back(checked_feature(key, feature));
  for (size_t i = 0; i < features.size(); ++i) spec->places[spec->features[i].key] = i;
  const NodePtr node = make_node(kParseExample, {serialized}, {{"spec", spec}, {"single", is_single}});
  Nest parsed;
  int result = 0;
  for (const Wanted& feature : spec->features) {
    const Tensor values(node, result++);
    parsed.set(feature.key, feature.shape ? Nest(values) : Nest(RaggedTensor{values, {node, result++}}));
  }
  return parsed;
}

}  // namespace

Nest parse_example(const Tensor& serialized, const ParseSpec& features) {
  return parse(serialized, features, /*is_single=*/false);
}

Nest parse_single_example(const Tensor& serialized, const ParseSpec& features) {
  return parse(serialized, features, /*is_single=*/true);
}

}  // namespace reckon
