#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "job/columns.h"
#include "reckon/ops/math.h"

namespace reckon::job {
namespace {

enum class Transform { kNone, kLog1p, kStandardize };

constexpr int64_t kMostElements = 1 << 20;

const Choices<Transform> kTransforms = {
    {"none", Transform::kNone}, {"log1p", Transform::kLog1p}, {"standardize", Transform::kStandardize}};

const Choices<DType> kNumericTypes = {
    {"float32", DType::kFloat32}, {"float64", DType::kFloat64}, {"int32", DType::kInt32}, {"int64", DType::kInt64}};

Shape read_shape(const Setting& setting, const Names& fields) {
  Shape shape;
  for (const Setting& size : setting.items()) shape.push_back(size.integer(1, kMostElements));
  if (shape.num_elements() > kMostElements) setting.refuse("has over {} elements. Make it smaller.", kMostElements);
  if (shape.rank() == 0) return {std::max<int64_t>(std::ssize(fields), 1)};
  if (!fields.empty() && shape.num_elements() != std::ssize(fields)) {
    setting.refuse("is {}, but fields lists {}. List one for each element.", shape, fields.size());
  }
  return shape;
}

// One number for all elements, or one for each.
std::vector<double> read_elements(const Setting& setting, const Shape& shape) {
  std::vector<double> elements = setting.numbers();
  if (elements.size() == 1) elements.resize(shape.num_elements(), elements.front());
  if (setting && std::ssize(elements) != shape.num_elements()) {
    setting.refuse("has {} numbers, but the shape is {}. Give one, or one for each element.", elements.size(), shape);
  }
  return elements;
}

// A field can be read in several ways at once, so the feature's key says how. The plain key is left to its ids.
CsvField numeric_field(const std::string& key, const Names& fields, DType dtype, const std::vector<double>& defaults,
                       const Data& data) {
  const bool has_one_default = std::ranges::count(defaults, defaults.front()) == std::ssize(defaults);
  CsvField field{.dtype = has_one_default ? dtype : DType::kFloat64,
                 .source = key,
                 .default_value = has_one_default ? defaults.front() : std::numeric_limits<double>::quiet_NaN(),
                 .separator = fields.empty() ? data.separator(key) : std::nullopt,
                 .sources = fields};
  if (field.separator || !fields.empty()) field.size = std::ssize(defaults);
  field.name = fmt::format("{} ({} {}, or {})", key, defaults.size(), field.dtype, field.default_value);
  if (!fields.empty()) field.name += fmt::format(" from {}", fmt::join(fields, ", "));
  return field;
}

Tensor as_float(const Tensor& x) { return is_floating(x.dtype()) ? x : cast(x, DType::kFloat64); }

void read_standardization(DeclaredColumn& declared, const std::vector<double>& defaults, NumericOptions& options) {
  const Setting mean = declared.entry["mean"], stddev = declared.entry["stddev"];
  if (bool(mean) != bool(stddev)) (mean ? stddev : mean).refuse("is missing. Give both mean and stddev, or neither.");
  const Standardized fitted{.column = declared.entry.key(),
                            .field = *declared.field,
                            .defaults = defaults,
                            .mean = read_elements(mean, options.shape),
                            .stddev = read_elements(stddev, options.shape)};
  if (std::ranges::any_of(fitted.stddev, [](double x) { return static_cast<float>(x) <= 0; })) {
    stddev.refuse("must be above 0.");
  }
  options.normalizer_fn = [fitted, shape = options.shape](const Tensor& raw) {
    const Tensor x = as_float(raw);
    return (x - cast(constant(fitted.mean, shape), x.dtype())) / cast(constant(fitted.stddev, shape), x.dtype());
  };
  declared.traits.emplace_back(mean, fitted.mean);
  declared.traits.emplace_back(stddev, fitted.stddev);
  declared.standardized = fitted;
}

}  // namespace

FeatureColumn read_numeric(DeclaredColumn& declared, Columns& columns) {
  const Setting& entry = declared.entry;
  const std::string key = read_key(declared);
  const Names fields = entry["fields"].texts();
  NumericOptions options{.shape = read_shape(entry["shape"], fields),
                         .dtype = entry["dtype"].choose_or_first(kNumericTypes).second};
  const int64_t size = options.shape.num_elements();
  if (size > 1 && fields.empty() && !columns.data().separator(key)) {
    entry["shape"].refuse(
        "is {}, so each cell of the field must list {} numbers. Name their separator with data.lists: {{{}: \"|\"}}, "
        "or give each number a field of its own, and list those in the column's fields.",
        options.shape, size, quote(key));
  }

  std::vector<double> defaults = read_elements(entry["default_value"], options.shape);
  defaults.resize(size);
  if (is_integer(options.dtype) && std::ranges::any_of(defaults, [](double x) { return x != std::trunc(x); })) {
    entry["default_value"].refuse("must be whole, since the dtype is {}.", options.dtype);
  }
  declared.field = numeric_field(key, fields, options.dtype, defaults, columns.data());
  declared.number_type = options.dtype;
  options.feature = declared.field->name;
  if (std::isnan(declared.field->default_value)) options.default_value = constant(defaults, options.shape);

  const auto [name, transform] = entry["transform"].choose_or_first(kTransforms);
  declared.traits.emplace_back(entry["fields"], fields);
  declared.traits.emplace_back(entry["shape"], options.shape);
  declared.traits.emplace_back(entry["default_value"], defaults);
  declared.traits.emplace_back(entry["transform"], name);
  if (transform == Transform::kStandardize) {
    read_standardization(declared, defaults, options);
  } else if (const Setting statistic = entry["mean"] ? entry["mean"] : entry["stddev"]) {
    statistic.refuse("needs transform: standardize. Add that, or remove mean and stddev.");
  } else if (transform == Transform::kLog1p) {
    options.normalizer_fn = [](const Tensor& x) { return log1p(maximum(as_float(x), 0)); };
  }
  return numeric_column(key, options);
}

FeatureColumn read_bucketized(DeclaredColumn& declared, Columns& columns) {
  const Setting source_column = declared.entry["source_column"], boundaries = declared.entry["boundaries"];
  const DeclaredColumn& source = columns.named(source_column);
  if (source.type != "numeric") {
    source_column.refuse("must name a numeric column, but {} is of type {}.", quote(source.entry.key()), source.type);
  }
  if (!boundaries) boundaries.refuse("is missing. Set it to a list of increasing numbers.");
  const std::vector<double> numbers = boundaries.numbers();
  const std::vector<float> edges(numbers.begin(), numbers.end());
  declared.parts = {&source};
  declared.traits.emplace_back(boundaries, edges);
  return boundaries.blame([&] { return bucketized_column(*source.column, edges); });
}

}  // namespace reckon::job
