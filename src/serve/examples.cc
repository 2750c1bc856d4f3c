#include "base/messages.h"
#include "serve/inputs.h"
#include "serve/scalars.h"

namespace reckon::serve {
namespace {

using enum Json::Kind;

// Each example gets a copy of the context, so the size of the body is no bound.
constexpr size_t kMostExampleBytes = 256 << 20;

void append_varint(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

void append_wire_field(std::string& out, int number, std::string_view bytes) {
  out += static_cast<char>(number << 3 | 2);
  append_varint(out, bytes.size());
  out += bytes;
}

// Serializes JSON objects as the entries of TF's Features message.
class FeatureWriter {
 public:
  FeatureWriter(const ServedVersion& version, const NamedSignature& signature)
      : version_(version), dtypes_(version.model.example_features(signature.first)) {}

  /// Without a `row`, it is the context.
  void append_features(std::string& out, const Json& object, std::optional<size_t> row) {
    row_ = row;
    if (!object.is(kObject)) fail("Expected an object for {}, not {}.", place(), object.describe());
    for (const Json& feature : object.members()) {
      if (feature.is(kNull)) continue;
      const DType dtype = dtype_of(feature);
      list_.clear();
      for_each_value(feature, [&](const Json& value) {
        if (append_value(value, dtype)) return;
        if (spells_boolean(value) && version_.booleans.contains(feature.key())) {
          return append_wire_field(list_, 1, value.text());
        }
        if (value.has_fields() || value.is(kList)) {
          fail("Feature {} of {} has {} where a number or a string belongs. An example's features do not nest.",
               quote(feature.key()), place(), value.describe());
        }
        fail("Feature {} of {} {}.", quote(feature.key()), place(), misfit(value, dtype));
      });
      if (dtype != DType::kString && !list_.empty()) wrap(list_, 1);  // Numbers are packed into one field.
      if (!list_.empty()) wrap(list_, dtype == DType::kString ? 1 : dtype == DType::kFloat32 ? 2 : 3);
      entry_.clear();
      append_wire_field(entry_, 1, feature.key());
      append_wire_field(entry_, 2, list_);
      append_wire_field(out, 1, entry_);
    }
  }

  /// Makes `message` a field of another.
  void wrap(std::string& message, int number) {
    scratch_.clear();
    append_wire_field(scratch_, number, message);
    message.swap(scratch_);
  }

 private:
  [[nodiscard]] std::string place() const { return row_ ? fmt::format("example {}", *row_) : "the context"; }

  template <class Visit>
  static void for_each_value(const Json& feature, const Visit& visit) {
    if (!feature.is(kList)) return visit(feature);
    for (const Json& value : feature.items()) visit(value);
  }

  [[nodiscard]] DType dtype_of(const Json& feature) const {
    if (const auto known = dtypes_.find(feature.key()); known != dtypes_.end()) return known->second;
    DType dtype = DType::kInt64;
    for_each_value(feature, [&](const Json& value) {
      if (dtype != DType::kInt64) return;
      if (value.is(kReal)) dtype = DType::kFloat32;
      if (value.is(kString) || value.is_base64()) dtype = DType::kString;
    });
    return dtype;
  }

  bool append_value(const Json& value, DType dtype) {
    if (dtype == DType::kString) {
      const std::optional<std::string_view> bytes = bytes_of(value, scratch_);
      if (bytes) append_wire_field(list_, 1, *bytes);
      return bytes.has_value();
    }
    if (dtype == DType::kFloat32) {
      const std::optional<float> number = scalar_of<float>(value);
      if (number) list_.append(reinterpret_cast<const char*>(&*number), sizeof(float));
      return number.has_value();
    }
    const std::optional<int64_t> number = value.is(kBool) ? value.text() == "true" : scalar_of<int64_t>(value);
    if (number) append_varint(list_, *number);
    return number.has_value();
  }

  const ServedVersion& version_;
  const FeatureTypes& dtypes_;
  std::optional<size_t> row_;
  std::string list_;
  std::string entry_;
  std::string scratch_;
};

}  // namespace

Value read_examples(const ServedVersion& version, const NamedSignature& signature, Rows examples, const Json* context) {
  FeatureWriter writer(version, signature);
  std::string shared;
  if (context) writer.append_features(shared, *context, std::nullopt);
  if (shared.size() * examples.size() > kMostExampleBytes) {
    fail(R"(A copy of "context" for each of {} examples passes the limit of {} bytes. Send fewer at a time.)",
         examples.size(), kMostExampleBytes);
  }
  Value serialized(DType::kString, {std::ssize(examples)});
  std::string example;
  for (size_t row = 0; row < examples.size(); ++row) {
    example = shared;  // Of two features with one key, the later counts.
    writer.append_features(example, *examples[row], row);
    writer.wrap(example, 1);
    serialized.append_string(example);
  }
  return serialized;
}

}  // namespace reckon::serve
