#include "job/cells.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "data/missing_values.h"
#include "formats/cells/dates.h"
#include "formats/numbers.h"
#include "graph/node.h"
#include "job/cell_values.h"
#include "job/lists.h"
#include "ops/ids.h"
#include "ops/ragged.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/lookup.h"
#include "reckon/ops/math.h"
#include "reckon/ops/strings.h"

namespace reckon::job {
namespace {

using Substitutes = std::map<std::string, std::string>;

// The reader drops no-break spaces around a cell, but not around an item of a list.
Tensor trim_cells(const Tensor& text) { return regex_replace(text, R"(^[ \t\x{A0}]+|[ \t\x{A0}]+$)", ""); }
Tensor trim_items(const Tensor& text) { return regex_replace(text, R"(^[ \t]+|[ \t]+$)", ""); }

Tensor substitute(const Tensor& text, const Substitutes& substitutes) {
  Names keys, values;
  for (const auto& [key, value] : substitutes) {
    if (key == value) continue;
    keys.push_back(key);
    values.push_back(value);
  }
  if (keys.empty()) return text;
  const Tensor found =
      [&] {
        const EagerScope now;
        return StaticHashTable(KeyValueTensorInitializer{constant(keys), range(std::ssize(keys))}, int64_t{-1});
      }()
          .lookup(text);
  const bool are_all_alike = std::ranges::count(values, values.front()) == std::ssize(values);
  return where(less(found, 0), text,
               are_all_alike ? Tensor(values.front()) : gather(constant(values), maximum(found, 0)));
}

Tensor number_of_type(double number, DType dtype) {
  const EagerScope now;
  return cast(constant<double>({number}, {}), dtype);
}

Tensor joined_now(const Tensors& scalars) {
  const EagerScope now;
  return stack(scalars);
}

Tensor check_numbers(const Tensor& numbers, DType wanted, const std::string& field) {
  const std::string before = fmt::format("In the field {},", quote(field));
  if (is_floating(wanted)) {
    const double most =
        wanted == DType::kFloat32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    return check_range(numbers, {-most, most}, before, "is not finite.");
  }
  if (numbers.dtype() == wanted) return numbers;
  const double limit = wanted == DType::kInt32 ? 0x1p31 : 0x1p63;
  return check_range(numbers, {-limit, std::floor(std::nextafter(limit, 0)), /*whole=*/true}, before,
                     fmt::format("is not a whole number that fits an {}.", wanted));
}

}  // namespace

Cells::Cells(const ServedField& field, const Data& data, const Nest& given, int64_t absent_integer, bool as_numbers)
    : field_(field), data_(data), type_(data.type(field.name)), dtype_(given.flatten().front().dtype()) {
  if (as_numbers) missing_words_ = MissingValues(data.table.na_values).words_among_numbers();
  const bool is_text = dtype_ == DType::kString, is_ragged = given.kind() == Nest::Kind::kRagged;
  absent_ = is_text ? Tensor("") : is_integer(dtype_) ? Tensor(absent_integer) : number_of_type(NAN, dtype_);
  const std::optional<char> separator = data.separator(field.name);
  if (type_ == CellType::kText) {
    values_ = split_words(is_ragged ? given.ragged() : to_ragged(given));
  } else if (separator && is_text) {
    values_ = split_text(is_ragged ? given.ragged() : to_ragged(given), *separator);
  } else if (separator && is_ragged) {
    values_ = clean_number_lists(given.ragged(), *separator);
  } else {
    const Tensor dense = is_ragged ? only_items(given.ragged(), absent_, field.name) : given.tensor();
    values_ = is_text ? clean_text(trim_cells(dense), /*replaces=*/true) : clean_numbers(dense);
  }
}

Tensor Cells::is_absent(const Tensor& values) const {
  return is_floating(dtype_) ? is_nan(values) : equal(values, absent_);
}

Tensor Cells::clean_text(const Tensor& text, bool replaces) const {
  Substitutes substitutes;
  for (const std::string& spelling : data_.table.na_values) substitutes[spelling] = "";
  for (const auto& [cell, replacement] : field_.replace) {
    if (replaces) substitutes[cell] = data_.is_missing(replacement) ? "" : replacement;
  }
  const Tensor cleaned = substitute(text, substitutes);
  return missing_words_.empty() ? cleaned : where(is_any_of(cleaned, missing_words_), "", cleaned);
}

std::optional<Tensor> Cells::number_for(const std::string& text) const {
  if (is_integer(dtype_)) {
    const std::optional<int64_t> number = parse_integer(text);
    return number ? std::optional(Tensor(*number)) : std::nullopt;
  }
  const std::optional<double> number = parse_double(text);
  return number && !std::isnan(*number) ? std::optional(number_of_type(*number, dtype_)) : std::nullopt;
}

// The rules that speak of numbers, such as -999 in na_values, go by value. Of two that match, `replace` comes first.
Tensor Cells::clean_numbers(const Tensor& numbers) const {
  Tensors olds, news;
  std::optional<Tensor> for_empty;
  const auto add_rule = [&](const std::string& cell, const std::string& replacement) {
    const std::optional<Tensor> from = number_for(cell);
    const std::optional<Tensor> to = data_.is_missing(replacement) ? absent_ : number_for(replacement);
    if (cell.empty() && !replacement.empty()) for_empty = to;
    const auto is_same = [&](const Tensor& old) { return value_of(old) == value_of(*from); };
    if (!from || !to || std::ranges::any_of(olds, is_same)) return;
    olds.push_back(*from);
    news.push_back(*to);
  };
  for (const auto& [cell, replacement] : field_.replace) add_rule(cell, replacement);
  for (const std::string& spelling : data_.table.na_values) add_rule(spelling, "");

  Tensor cleaned = for_empty ? where(is_absent(numbers), *for_empty, numbers) : numbers;
  if (olds.empty()) return cleaned;
  const Tensor matches = equal(expand_dims(numbers, -1), joined_now(olds));
  return where(reduce_any(matches, {.axis = {-1}}), gather(joined_now(news), argmax(cast(matches, DType::kInt32), -1)),
               cleaned);
}

RaggedTensor Cells::fill_empty_lists(const RaggedTensor& lists, const Tensor& items) const {
  const Tensor lengths = lengths_of(lists);
  return fit_lengths(lists, where(equal(lengths, 0), items.shape()[0], lengths), items, field_.name, "");
}

// An Example has the items one by one. Each is read as a cell, which cuts it further only if it holds the separator.
RaggedTensor Cells::split_text(RaggedTensor cells, char separator) const {
  if (field_.replace.contains("")) cells = fill_empty_lists(cells, constant(Names{""}));
  const Tensor text = substitute(trim_cells(cells.values), field_.replace);
  const RaggedTensor pieces = string_split_v2(text, std::string(1, separator));
  const Tensor owners = rows_of_items(pieces.row_splits), items = trim_items(pieces.values);
  // What was replaced as a whole cell is not replaced again as its only item.
  const Tensor cleaned = where(equal(items, gather(text, owners)), clean_text(items, /*replaces=*/false),
                               clean_text(items, /*replaces=*/true));

  // A missing cell is an empty list, but a missing item keeps its place.
  const Tensor has_company = gather(greater(lengths_of(cells), 1), rows_of_items(cells.row_splits));
  Tensor stays = gather(logical_or(has_company, logical_not(is_absent(clean_text(text, /*replaces=*/false)))), owners);
  if (separator == ' ') stays = logical_and(stays, logical_not(is_absent(items)));
  const RaggedTensor kept = keep_items({cleaned, pieces.row_splits}, stays);
  return {kept.values, gather(kept.row_splits, cells.row_splits)};
}

RaggedTensor Cells::split_words(const RaggedTensor& cells) const {
  const RaggedTensor filled = field_.replace.contains("") ? fill_empty_lists(cells, constant(Names{""})) : cells;
  const RaggedTensor words = read_words(clean_text(trim_cells(filled.values), /*replaces=*/true));
  return {words.values, gather(words.row_splits, filled.row_splits)};
}

RaggedTensor Cells::clean_number_lists(const RaggedTensor& lists, char separator) const {
  const Tensor numbers = clean_numbers(lists.values);
  RaggedTensor cleaned = {numbers, lists.row_splits};
  if (const auto rule = field_.replace.find(""); rule != field_.replace.end() && !data_.is_missing(rule->second)) {
    Tensors items;
    for (const auto piece : std::views::split(rule->second, separator)) {
      std::string item(piece.begin(), piece.end());
      std::erase(item, ' ');
      items.push_back(number_for(item).value_or(absent_));
    }
    cleaned = fill_empty_lists(cleaned, joined_now(items));
  }
  // As in a table, a list whose only item is missing is an empty one.
  const Tensor is_alone = gather(equal(lengths_of(cleaned), 1), rows_of_items(cleaned.row_splits));
  return keep_items(cleaned, logical_not(logical_and(is_alone, is_absent(cleaned.values))));
}

Tensor Cells::numbers_in(const Tensor& text, DType dtype) const {
  if (type_ == CellType::kBoolean) return read_booleans(text, field_.name);
  if (type_ != CellType::kDate) return read_numbers(text, dtype, field_.name);
  const Tensor seconds = read_dates(text, field_.name);
  return is_floating(dtype) ? seconds / kSecondsInDay : floor_div(seconds, kSecondsInDay);
}

Tensor Cells::convert(const Tensor& values, const CsvField& reading) const {
  if (reading.dtype == DType::kString && (!type_ || type_ == CellType::kText)) return values;
  const NameScope for_errors(field_.name);
  const Tensor is_missing = is_absent(values);
  if (reading.dtype == DType::kString) {
    const Names terms(reading.boolean_terms.begin(), reading.boolean_terms.end());
    return where(is_missing, "",
                 type_ == CellType::kDate ? write_dates(read_dates(values, field_.name))
                                          : gather(constant(terms), read_booleans(values, field_.name)));
  }
  Tensor numbers = dtype_ == DType::kString ? numbers_in(values, reading.dtype) : values;
  if (is_floating(reading.dtype)) numbers = cast(numbers, reading.dtype);
  // A default of NaN asks the column for one of its own, and must not meet the check.
  const bool is_left_open = std::isnan(reading.default_value);
  numbers = where(is_missing, number_of_type(is_left_open ? 0 : reading.default_value, numbers.dtype()), numbers);
  numbers = cast(check_numbers(numbers, reading.dtype, field_.name), reading.dtype);
  return is_left_open ? where(is_missing, number_of_type(NAN, reading.dtype), numbers) : numbers;
}

Nest Cells::feature(const CsvField& reading, const Cells* partner) const {
  if (values_.kind() == Nest::Kind::kTensor) return convert(values_, reading);
  RaggedTensor lists = values_.ragged();
  const Tensor filler = joined_now({absent_});
  if (reading.size) {
    lists = fit_lengths(lists, zeros_like(lengths_of(lists)) + *reading.size, filler, field_.name,
                        fmt::format("{}, as its shape says", *reading.size));
    return reshape(convert(lists.values, reading), {-1, *reading.size});
  }
  const Cells& leader = partner != nullptr ? *partner : *this;
  const RaggedTensor leading = leader.values_.ragged();
  if (partner != nullptr) {
    lists = fit_lengths(lists, lengths_of(leading), filler, field_.name,
                        fmt::format("one for each item of {}", quote(partner->field_.name)));
  }
  lists = keep_items(lists, logical_not(leader.is_absent(leading.values)));
  return RaggedTensor{convert(lists.values, reading), lists.row_splits};
}

}  // namespace reckon::job
