// The features of a row, and its lists. csv_values.cc has the single values.
#include "data/csv_decoder.h"

#include <algorithm>

#include "formats/table/field_names.h"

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

// One error for all, if there are several.
void refuse_absent_fields(const CsvOptions& options, const TableReader& table) {
  constexpr size_t kMostListed = 50;
  std::vector<std::string> absent;
  for (const CsvField& field : options.fields) {
    for (const std::string& source : sources_of(field)) {
      if (!table.find(source) && std::ranges::count(absent, source) == 0) absent.push_back(source);
    }
  }
  if (absent.size() < 2) return;
  std::string list;
  for (const std::string& name : std::span(absent).first(std::min(absent.size(), kMostListed))) {
    list += fmt::format("{}{}", list.empty() ? "" : ", nor ", quote(name));
  }
  if (absent.size() > kMostListed) list += fmt::format(", nor {} more", absent.size() - kMostListed);
  fail("{} has no field {}. It has {}. Rename or add them; a field may be empty.", table.path(), list,
       list_names(table.names(), kMostListed));
}

}  // namespace

std::optional<CellType> cell_type_of(const CsvOptions& options, const std::string& source) {
  if (const auto exact = options.types.find(source); exact != options.types.end()) return exact->second;
  for (const auto& [name, type] : options.types) {
    if (names_alike(name, source)) return type;
  }
  return std::nullopt;
}

CsvDecoder::CsvDecoder(const CsvOptions& options, const TableReader& table, bool notices)
    : table_(table),
      missing_(options.na_values),
      spellings_(table, {options.decimal, options.date_order, notices}),
      has_label_(!options.label.empty()),
      parsed_(table.names().size()) {
  for (const CsvField& field : options.fields) {
    for (const std::string& source : sources_of(field)) {
      const std::optional<size_t> cell = table.find(source);
      if (!cell) refuse_absent_fields(options, table);
      features_.push_back({&field, cell ? *cell : find_cell(table, source)});
      if (!field.verbatim) features_.back().type = cell_type_of(options, source);
      if (field.separator) spellings_.expect_lists(features_.back().cell, *field.separator);
    }
  }
  // A file to predict from may lack fields, but in one with labels an unknown name is a slip.
  const auto find = [&](const std::string& name) { return has_label_ ? find_cell(table, name) : table.find(name); };
  for (const auto& [name, type] : options.types) find(name);
  for (const auto& [name, replacements] : options.replace) {
    const std::optional<size_t> cell = find(name);
    for (Feature& feature : features_) {
      if (feature.cell == cell && !feature.field->verbatim) {
        feature.replacements.insert(replacements.begin(), replacements.end());
      }
    }
  }
  for (Feature& feature : features_) {
    const CsvField& field = *feature.field;
    const bool has_rules =
        field.check || field.required || field.verbatim || field.shortens_numbers || !feature.replacements.empty();
    if (!has_rules && !field.separator && (!feature.type || is_floating(field.dtype))) {
      feature.plain_dtype = field.dtype;
    }
    if (field.parallel_to.empty()) continue;
    for (const Feature& other : features_) {
      if (other.field->name == field.parallel_to) feature.parallel_to = &other;
    }
  }
}

bool CsvDecoder::lacks_label() {
  cells_ = table_.cells();
  return has_label_ && is_missing(features_.back(), text_of(features_.back()).view);
}

bool CsvDecoder::decode(std::string& out) {
  ++row_;
  if (lacks_label()) return false;
  Packer packer(out);
  pack_features(packer);
  if (spellings_.has_doubts()) refuse_doubts();
  return true;
}

[[gnu::noinline]] void CsvDecoder::pack_feature(const Feature& feature, Packer& out) {
  if (feature.field->separator) return pack_list(feature, out);
  if (table_.items(feature.cell).size() > 1 && !feature.field->verbatim) {
    refuse(feature, cells_[feature.cell], "is a list, and is read as one value. Name the field in data.lists.");
  }
  pack_value(feature, text_of(feature), out);
}

CsvDecoder::Text CsvDecoder::replaced(const Feature& feature, Text text) {
  if (feature.replacements.empty()) return text;
  const auto rule = feature.replacements.find(text.view);
  return rule == feature.replacements.end() ? text : Text{rule->second, true};
}

bool CsvDecoder::is_missing(const Feature& feature, std::string_view text) const {
  return may_hold_words(*feature.field, feature.type) ? missing_.contains(text) : missing_.contains_among_numbers(text);
}

void CsvDecoder::split(const Feature& feature, std::vector<Text>& items) {
  items.clear();
  const auto [text, is_replaced] = text_of(feature);
  if (is_missing(feature, text)) return;
  const auto add = [&](std::string_view item) {
    items.push_back(item == text ? Text{item, is_replaced} : replaced(feature, {item, is_replaced}));
  };
  if (!is_replaced && !table_.items(feature.cell).empty()) {
    for (const std::string_view item : table_.items(feature.cell)) add(item);
    return;
  }
  const char separator = *feature.field->separator;
  for (size_t first = 0; first <= text.size();) {
    const size_t end = std::min(text.find(separator, first), text.size());
    const std::string_view item = trim(text.substr(first, end - first));
    if (separator != ' ' || !item.empty()) add(item);
    first = end + 1;
  }
}

void CsvDecoder::pack_words(const Feature& feature, Packer& out) {
  const std::string_view text = text_of(feature).view;
  const std::span<const std::string_view> words = tokenizer_.words(missing_.contains(text) ? "" : text);
  out.shape({DType::kString, {Shape::kUnknown}}, {std::ssize(words)});
  for (const std::string_view word : words) {
    if (feature.field->check) check(feature, word, word);
    out.string(word);
  }
  out.number<int64_t>(0);
  out.number<int64_t>(std::ssize(words));
}

void CsvDecoder::pack_list(const Feature& feature, Packer& out) {
  if (feature.type == CellType::kText) return pack_words(feature, out);
  const CsvField& field = *feature.field;
  split(feature, items_);
  const auto expect_length = [&](size_t length, std::string_view reason) {
    if (items_.empty()) items_.resize(length);
    if (items_.size() == length) return;
    refuse(feature, text_of(feature).view,
           fmt::format("has {} items, and needs {}, {}.", items_.size(), length, reason));
  };

  if (field.size) {
    expect_length(*field.size, "as its shape says");
  } else if (feature.parallel_to) {
    split(*feature.parallel_to, partner_items_);
    if (partner_items_.empty()) items_.clear();
    expect_length(partner_items_.size(), "one for each item of the list that it goes with");
    size_t kept = 0;
    for (size_t i = 0; i < items_.size(); ++i) {
      if (!is_missing(*feature.parallel_to, partner_items_[i].view)) items_[kept++] = items_[i];
    }
    items_.resize(kept);
  } else {
    std::erase_if(items_, [&](Text item) { return is_missing(feature, item.view); });
  }

  if (!field.size) out.shape({field.dtype, {Shape::kUnknown}}, {std::ssize(items_)});
  for (const Text item : items_) {
    if (has_label_ && &feature == &features_.back() && is_missing(feature, item.view)) {
      refuse(feature, text_of(feature).view,
             "is a label with a missing item. Complete it, or empty the cell to leave the row out.");
    }
    pack_value(feature, item, out);
  }
  if (field.size) return;
  out.number<int64_t>(0);
  out.number<int64_t>(std::ssize(items_));
}

void CsvDecoder::refuse_doubts() const {
  for (const Feature& feature : features_) {
    if (const std::optional<std::string> doubt = spellings_.doubt(feature.cell)) throw AmbiguousCell(*doubt);
  }
}

void CsvDecoder::refuse(const Feature& feature, std::string_view text, std::string_view complaint) const {
  if (spellings_.has_doubts()) refuse_doubts();  // The guess may be what is wrong.
  fail("{}:{}: in field {}, {} {}", table_.path(), table_.line(), quote(table_.names()[feature.cell]), quote(text),
       complaint);
}

}  // namespace reckon
