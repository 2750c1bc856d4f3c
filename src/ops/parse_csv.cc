// decode_csv follows TF's rules, which are stricter than those by which csv_dataset reads tables. The one exception is
// a float field of only spaces, which TF silently reads as 0.
#include <algorithm>
#include <charconv>
#include <functional>

#include "formats/numbers.h"
#include "ops/checks.h"
#include "ops/families.h"
#include "reckon/ops/parsing.h"

namespace reckon {
namespace {

constexpr size_t kLongestFloat = 31;

struct Dialect : AttrObject, DecodeCsvOptions {
  explicit Dialect(const Attrs& attrs)
      : DecodeCsvOptions{attrs.get<std::string>("field_delim")[0], attrs.get<bool>("use_quote_delim"),
                         attrs.get<std::string>("na_value"), attrs.get<std::vector<int64_t>>("select_cols")} {}
};

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

template <std::integral T>
std::optional<T> read_number(std::string_view field) {
  const std::string_view text = trimmed(field);
  const char *begin = text.data(), *end = begin + text.size();
  T number = 0;
  const auto [stop, error] = std::from_chars(begin, end, number);
  return stop == end && error == std::errc() ? std::optional(number) : std::nullopt;
}

// "0x1F" or "-0x10", without a point or an exponent.
std::optional<double> read_hexadecimal(std::string_view text) {
  const double sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 3 || (!text.starts_with("0x") && !text.starts_with("0X"))) return std::nullopt;
  if (text.find_first_not_of("0123456789abcdefABCDEF", 2) != std::string_view::npos) return std::nullopt;
  double number = 0;
  std::from_chars(text.data() + 2, text.data() + text.size(), number, std::chars_format::hex);
  return sign * number;
}

template <std::floating_point T>
std::optional<T> read_number(std::string_view field) {
  const std::string_view text = trimmed(field);
  // "infinity" and "nan(1)" are what the general parser takes and TF does not.
  if (field.size() > kLongestFloat || text.ends_with('y') || text.ends_with('Y') || text.ends_with(')')) {
    return std::nullopt;
  }
  const std::optional<T> decimal =
      std::same_as<T, float> ? std::optional<T>(parse_float(text)) : std::optional<T>(parse_double(text));
  return decimal ? decimal : std::optional<T>(read_hexadecimal(text));
}

// Decodes one record into one element of each result.
class RecordDecoder {
 public:
  RecordDecoder(KernelArgs& args, const Dialect& dialect, int64_t row)
      : args_(args), dialect_(dialect), row_(row), record_(args.input(0).string(row)) {}

  void decode() {
    const std::vector<int64_t>& selected = dialect_.select_cols;
    const size_t wanted = args_.outputs().size();
    size_t stored = 0;
    // An empty record has no fields, while "a," has two.
    for (; !record_.empty() && at_ <= record_.size(); ++field_, ++at_) {
      const std::string_view text =
          dialect_.use_quote_delim && record_.substr(at_).starts_with('"') ? quoted() : bare();
      if (stored == wanted || (!selected.empty() && selected[stored] != field_)) continue;
      store(stored++, text);
      if (stored == selected.size()) return;
    }
    if (!selected.empty()) reject("has {} fields, and select_cols asks for field {}.", field_, selected.back());
    if (std::cmp_not_equal(field_, wanted)) {
      reject("has {} fields, and there are {} record_defaults. {}", field_, wanted,
             field_ == 0 ? "Filter out the empty lines." : "Check them and field_delim.");
    }
  }

 private:
  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> pattern, Args&&... args) const {
    args_.node().reject("the record {} {}", quote(record_), fmt::vformat(pattern.str, fmt::make_format_args(args...)));
  }

  // These two leave at_ on the delimiter or at the end.
  std::string_view bare() {
    const size_t first = at_;
    size_t end = first;
    for (; end < record_.size() && record_[end] != dialect_.field_delim; ++end) {
      const char c = record_[end];
      if (c <= '"' && (c == '\n' || c == '\r' || (c == '"' && dialect_.use_quote_delim))) {
        reject("has a {} in field {}, which does not start with a quote. {}", c == '"' ? "quote" : "line break", field_,
               c == '"' ? "Quote the whole field, or turn off use_quote_delim." : "Remove it.");
      }
    }
    at_ = end;
    return record_.substr(first, end - first);
  }

  std::string_view quoted() {
    auto& text = args_.scratch<std::string>();
    text.clear();
    while (true) {
      const size_t close = record_.find('"', ++at_);
      if (close == std::string_view::npos) {
        reject("does not close the quote of field {}. If a field spans lines, read it with csv_dataset.", field_);
      }
      text += record_.substr(at_, close - at_);
      at_ = close + 1;
      if (at_ == record_.size() || record_[at_] == dialect_.field_delim) return text;
      if (record_[at_] != '"') {
        reject("goes on after the closing quote of field {}. Double a quote in a field.", field_);
      }
      text += '"';
    }
  }

  void store(size_t result, std::string_view text) {
    Value& out = args_.outputs()[result].value;
    if (text.empty() || text == dialect_.na_value) {
      const Value& fallback = args_.input(result + 1);
      if (fallback.size() == 0) reject("lacks field {}, which has no default. Fill it in, or give it one.", field_);
      return out.copy_elements(row_, fallback, 0, 1);
    }
    if (out.dtype() == DType::kString) return out.append_string(text);
    if (out.dtype() == DType::kFloat32) return store_number<float>(text, out);
    if (out.dtype() == DType::kFloat64) return store_number<double>(text, out);
    out.dtype() == DType::kInt32 ? store_number<int32_t>(text, out) : store_number<int64_t>(text, out);
  }

  template <class T>
  void store_number(std::string_view text, Value& out) const {
    const std::optional<T> number = read_number<T>(text);
    if (!number) {
      reject(
          "has {} in field {}, which is not a valid {}. Check the default's dtype and na_value, and skip any header.",
          quote(text), field_, out.dtype());
    }
    out.mutable_data<T>()[row_] = *number;
  }

  KernelArgs& args_;
  const Dialect& dialect_;
  int64_t row_;
  std::string_view record_;
  size_t at_ = 0;
  int64_t field_ = 0;
};

void expect_default(const Node& node, size_t input, const Shape& shape) {
  if (shape.rank() > 1 || (shape.rank() == 1 && shape[0] > 1)) {
    node.reject("default {} has shape {}; it must be one value, or none for a required field.", input - 1, shape);
  }
}

Types infer_fields(const Node& node) {
  expect_dtype(node, 0, DType::kString);
  Types types;
  for (size_t i = 1; i < node.inputs.size(); ++i) {
    if (node.dtype(i) < DType::kInt32) {
      node.reject("default {} is {}; a field is int32, int64, float32, float64 or string.", i - 1, node.dtype(i));
    }
    expect_default(node, i, node.shape(i));
    types.push_back({node.dtype(i), node.shape(0)});
  }
  if (types.empty()) node.reject("record_defaults is empty. Give a default for each field.");
  const std::vector<int64_t>& selected = node.attrs.object<Dialect>(kPrepared).select_cols;
  if (selected.empty()) return types;
  if (selected.size() != types.size()) {
    node.reject("there are {} select_cols and {} record_defaults. Give one for each.", selected.size(), types.size());
  }
  if (selected[0] < 0 || std::ranges::adjacent_find(selected, std::greater_equal()) != selected.end()) {
    node.reject("select_cols must rise, from 0 or more, and it is {}.", Value::of(selected));
  }
  return types;
}

const OpDef kDecodeCsv{
    .name = "DecodeCSV",
    .prepare = prepare_as<Dialect>,
    .infer = infer_fields,
    .kernel =
        [](KernelArgs& args) {
          const Value& records = args.input(0);
          for (size_t i = 1; i < args.num_inputs(); ++i) {
            expect_default(args.node(), i, args.input(i).shape());
            args.output(i - 1, records.shape());
          }
          const auto& dialect = args.attrs().object<Dialect>(kPrepared);
          for (int64_t row = 0; row < records.size(); ++row) RecordDecoder(args, dialect, row).decode();
        },
    .gradient = zero_gradient,
};

}  // namespace

Tensors decode_csv(const Tensor& records, const Tensors& record_defaults, const DecodeCsvOptions& options) {
  Tensors inputs{records};
  inputs.insert(inputs.end(), record_defaults.begin(), record_defaults.end());
  return outputs_of(make_node(kDecodeCsv, std::move(inputs),
                              {{"field_delim", std::string(1, options.field_delim)},
                               {"use_quote_delim", options.use_quote_delim},
                               {"na_value", options.na_value},
                               {"select_cols", options.select_cols}}));
}

Tensor no_default(DType dtype) { return to_tensor(Value(dtype, {0})); }

OpList parse_csv_ops() { return {&kDecodeCsv}; }

}  // namespace reckon
