#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include "job/columns.h"

namespace reckon::job {
namespace {

constexpr int64_t kMostElements = 1 << 20;
constexpr int64_t kMostFittedBuckets = 1024;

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

bool asks_for_mean(const Setting& default_value) {
  if (!default_value || default_value.is_list() || default_value.is_map()) return false;
  const std::string text = default_value.text();
  return std::isalpha(static_cast<unsigned char>(text[0])) && default_value.choose<bool>({{"mean", true}}).second;
}

void read_defaults(DeclaredColumn& declared, const Shape& shape, NumericDetails& details) {
  const Setting setting = declared.entry["default_value"], recipe = declared.entry[kFittedWith];
  recipe.allow_keys({"default_value"});
  details.fills_with_mean = asks_for_mean(setting) || asks_for_mean(recipe["default_value"]);
  const bool is_given = setting ? !asks_for_mean(setting) : !details.fills_with_mean;
  if (is_given) {
    details.defaults = read_elements(setting, shape);
    details.defaults.resize(details.size);
  }
  if (is_integer(details.dtype) && std::ranges::any_of(details.defaults, [](double x) { return x != std::trunc(x); })) {
    setting.refuse("must be whole, since the dtype is {}.", details.dtype);
  }
  declared.traits.emplace_back(setting, details.fills_with_mean ? "mean" : "a number").counts = !is_given;
  declared.traits.emplace_back(setting, details.defaults).counts = is_given;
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

  declared.traits.emplace_back(entry["fields"], fields);
  declared.traits.emplace_back(entry["shape"], options.shape);
  NumericDetails details{.size = size, .dtype = options.dtype};
  read_defaults(declared, options.shape, details);
  details.transform = read_transform(entry, options.shape, declared.traits);

  const std::vector<double> defaults = details.defaults.empty() ? std::vector(size, 0.0) : details.defaults;
  declared.field = numeric_field(key, fields, options.dtype, defaults, columns.data());
  declared.number_type = options.dtype;
  options.feature = declared.field->name;
  if (std::isnan(declared.field->default_value)) options.default_value = constant(defaults, options.shape);
  if (!details.transform.steps.empty()) {
    options.normalizer_fn = [transform = details.transform, shape = options.shape](const Tensor& numbers) {
      return transform.apply(numbers, shape);
    };
  }
  declared.details = std::move(details);
  return numeric_column(entry["name"] ? entry["name"].text() : key, options);
}

FeatureColumn read_bucketized(DeclaredColumn& declared, Columns& columns) {
  const Setting source_column = declared.entry["source_column"], boundaries = declared.entry["boundaries"];
  const DeclaredColumn& source = columns.named(source_column);
  if (source.type != "numeric") {
    source_column.refuse("must name a numeric column, but {} is of type {}.", quote(source.entry.key()), source.type);
  }
  declared.entry[kFittedWith].allow_keys({"num_buckets"});
  const Setting num_buckets = fitting_key(declared.entry, "num_buckets", boundaries);
  if (!boundaries && !num_buckets) {
    boundaries.refuse("is missing. Set it to a list of increasing numbers, or set num_buckets to have it fitted.");
  }
  const std::vector<double> numbers = boundaries.numbers();
  const BucketDetails details{num_buckets.maybe_integer(2, kMostFittedBuckets).value_or(std::ssize(numbers) + 1),
                              {numbers.begin(), numbers.end()}};
  declared.parts = {&source};
  declared.details = details;
  declared.traits.emplace_back(num_buckets, details.num_buckets).counts = !boundaries;
  declared.traits.emplace_back(boundaries, details.boundaries).counts = bool(boundaries);
  return boundaries.blame(
      [&] { return bucketized_column(*source.column, boundaries ? details.boundaries : std::vector{0.0F}); });
}

}  // namespace reckon::job
