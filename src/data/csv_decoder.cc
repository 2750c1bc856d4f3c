#include "data/csv_decoder.h"

#include <cmath>

#include "formats/numbers.h"

namespace reckon {
namespace {

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

size_t find_cell(const TableReader& table, const std::string& name) {
  const std::optional<size_t> cell = table.find(name);
  if (!cell) fail("{} has no field {}. {}", table.path(), quote(name), suggest(name, table.names()));
  return *cell;
}

// Why `text` did not parse, and what to do about it.
std::string_view complain(std::string_view text) {
  if (parse_double(text)) {
    return "is not a whole number that fits its type. Mend the value, or read the field as a float.";
  }
  if (text.find(',') != std::string_view::npos &&
      text.find_first_not_of("0123456789+-.,' ") == std::string_view::npos) {
    return "is not a number: it has a decimal comma or a thousands separator. Save the table with decimal points and "
           "no separators.";
  }
  return "is not a number. Mend the value, or list it in na_values if it means \"missing\".";
}

}  // namespace

MissingValues::MissingValues(const std::vector<std::string>& spellings) : spellings_(spellings) {
  for (const std::string& spelling : spellings) first_bytes_.set(static_cast<unsigned char>(spelling[0]));
}

CsvDecoder::CsvDecoder(const CsvOptions& options, const TableReader& table)
    : table_(table), missing_(options.na_values), has_label_(!options.label.empty()) {
  for (const CsvField& field : options.fields) {
    for (const std::string& source : sources_of(field)) features_.push_back({&field, find_cell(table, source)});
  }
  for (const auto& [name, replacements] : options.replace) {
    // A file to predict from may lack fields, but in one with labels an unknown name is a slip.
    const std::optional<size_t> cell = has_label_ ? find_cell(table, name) : table.find(name);
    for (Feature& feature : features_) {
      if (feature.cell == cell && !feature.field->verbatim) {
        feature.replacements.insert(replacements.begin(), replacements.end());
      }
    }
  }
  for (Feature& feature : features_) {
    for (const Feature& other : features_) {
      if (other.field->name == feature.field->parallel_to) feature.parallel_to = &other;
    }
  }
}

bool CsvDecoder::decode(std::string& out) {
  if (has_label_ && missing_.contains(text_of(features_.back()))) return false;
  Packer packer(out);
  for (const Feature& feature : features_) {
    if (feature.field->separator) {
      pack_list(feature, packer);
    } else {
      pack_value(feature, text_of(feature), packer);
    }
  }
  return true;
}

std::string_view CsvDecoder::text_of(const Feature& feature) const {
  const std::string_view text = table_.cells()[feature.cell];
  const auto replaced = feature.replacements.find(text);
  return replaced == feature.replacements.end() ? text : replaced->second;
}

template <class T>
T CsvDecoder::parse(const Feature& feature, std::string_view text) const {
  if constexpr (std::integral<T>) {
    const std::optional<int64_t> number = parse_integer(text);
    if (!number || !std::in_range<T>(*number)) refuse(feature, text, complain(text));
    return static_cast<T>(*number);
  } else {
    std::optional<T> number;
    if constexpr (std::same_as<T, float>) {
      number = parse_float(text);
    } else {
      number = parse_double(text);
    }
    if (!number) refuse(feature, text, complain(text));
    if (!std::isfinite(*number)) {
      refuse(feature, text,
             "is not finite, and would make the loss NaN. Mend the value, or list it in na_values if it means "
             "\"missing\".");
    }
    return *number;
  }
}

void CsvDecoder::pack_value(const Feature& feature, std::string_view text, Packer& out) const {
  const CsvField& field = *feature.field;
  const bool is_missing = !field.verbatim && missing_.contains(text);
  if (is_missing && field.required) {
    refuse(feature, text, "counts as missing, but the field needs a value. Fill it in.");
  }
  if (const auto complaint = is_missing || !field.check ? std::nullopt : field.check(text)) {
    refuse(feature, text, *complaint);
  }
  const auto pack = [&]<class T>(T) {
    out.number(is_missing ? static_cast<T>(field.default_value) : parse<T>(feature, text));
  };
  switch (field.dtype) {
    case DType::kFloat32:
      pack(float{});
      break;
    case DType::kFloat64:
      pack(double{});
      break;
    case DType::kInt32:
      pack(int32_t{});
      break;
    case DType::kInt64:
      pack(int64_t{});
      break;
    default:
      out.string(is_missing ? "" : text);
  }
}

void CsvDecoder::split(const Feature& feature, std::vector<std::string_view>& items) const {
  items.clear();
  const std::string_view text = text_of(feature);
  if (missing_.contains(text)) return;
  const char separator = *feature.field->separator;
  for (size_t first = 0; first <= text.size();) {
    const size_t end = std::min(text.find(separator, first), text.size());
    const std::string_view item = trim(text.substr(first, end - first));
    const auto replaced = feature.replacements.find(item);
    if (separator != ' ' || !item.empty()) {
      items.push_back(replaced == feature.replacements.end() || item == text ? item : replaced->second);
    }
    first = end + 1;
  }
}

void CsvDecoder::pack_list(const Feature& feature, Packer& out) {
  const CsvField& field = *feature.field;
  split(feature, items_);
  const auto expect_length = [&](size_t length, std::string_view reason) {
    if (items_.empty()) items_.resize(length);
    if (items_.size() == length) return;
    refuse(feature, text_of(feature), fmt::format("has {} items, and needs {}, {}.", items_.size(), length, reason));
  };

  if (field.size) {
    expect_length(*field.size, "as its shape says");
  } else if (feature.parallel_to) {
    split(*feature.parallel_to, partner_items_);
    if (partner_items_.empty()) items_.clear();
    expect_length(partner_items_.size(), "one for each item of the list that it goes with");
    size_t kept = 0;
    for (size_t i = 0; i < items_.size(); ++i) {
      if (!missing_.contains(partner_items_[i])) items_[kept++] = items_[i];
    }
    items_.resize(kept);
  } else {
    std::erase_if(items_, [&](std::string_view item) { return missing_.contains(item); });
  }

  if (!field.size) out.shape({field.dtype, {Shape::kUnknown}}, {std::ssize(items_)});
  for (const std::string_view item : items_) {
    if (has_label_ && &feature == &features_.back() && missing_.contains(item)) {
      refuse(feature, text_of(feature),
             "is a label with a missing item. Complete it, or empty the cell to leave the row out.");
    }
    pack_value(feature, item, out);
  }
  if (field.size) return;
  out.number<int64_t>(0);
  out.number<int64_t>(std::ssize(items_));
}

void CsvDecoder::refuse(const Feature& feature, std::string_view text, std::string_view complaint) const {
  fail("{}:{}: in field {}, {} {}", table_.path(), table_.line(), quote(table_.names()[feature.cell]), quote(text),
       complaint);
}

}  // namespace reckon
