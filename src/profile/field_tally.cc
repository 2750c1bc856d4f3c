#include "profile/field_tally.h"

#include "profile/row_sample.h"

namespace reckon::profile {
namespace {

constexpr char kWords = '\0';
// In the order of preference. The first is also what joins the items of a stored list.
constexpr std::array kWays{'|', ';', ',', kWords};

// Among the first cells, 1,2 is tried as a list although it is a number.
constexpr int64_t kDoubtedCells = 256;
constexpr int64_t kCellsOnTrial = 1024;

// For each byte, a bit for the way that it calls for.
constexpr std::array<uint8_t, 256> kWayBits = [] {
  std::array<uint8_t, 256> bits{};
  for (size_t i = 0; i < kWays.size(); ++i) bits[kWays[i] == kWords ? ' ' : kWays[i]] = 1 << i;
  std::fill(bits.begin() + 0xE3, bits.begin() + 0xEA, bits[' ']);
  return bits;
}();

std::string_view without_padding(std::string_view item) {
  const size_t first = item.find_first_not_of(" \t");
  return first == std::string_view::npos ? "" : item.substr(first, item.find_last_not_of(" \t") - first + 1);
}

// On average. Longer ones are the clauses of a text.
double most_words_in_item(char separator) { return separator == ',' ? 3 : 6; }

std::optional<Kind> kind_of_type(std::optional<CellType> type) {
  if (!type) return std::nullopt;
  return type == CellType::kBoolean ? Kind::kBoolean : type == CellType::kDate ? Kind::kDate : Kind::kText;
}

}  // namespace

FileReading::FileReading(const TableReader& table, const CsvOptions& options, bool notices)
    : table(table),
      missing(options.na_values),
      options_{options.decimal, options.date_order, /*notices=*/false},
      of_cells_(table, {options.decimal, options.date_order, notices}) {}

Origin FileReading::origin(size_t column, char separator) {
  if (separator == 0) return {table, column, of_cells_, missing};
  const auto [entry, is_new] = of_items_.try_emplace(separator, table, options_);
  for (size_t i = 0; is_new && i < table.names().size(); ++i) entry->second.expect_lists(i, separator);
  return {table, column, entry->second, missing};
}

FieldTally::FieldTally(std::string name, Rules rules, size_t capacity)
    : name_(std::move(name)),
      rules_(std::move(rules)),
      capacity_(capacity),
      cells_(capacity, kind_of_type(rules_.type)) {
  if (rules_.type != CellType::kText && !rules_.separator) return;
  start_way(rules_.type == CellType::kText ? kWords : *rules_.separator).is_certain = true;
  cells_.settle(Kind::kCategory);
}

std::string_view FieldTally::replaced(std::string_view text) const {
  const auto rule = rules_.replace.find(text);
  return rule == rules_.replace.end() ? text : rule->second;
}

FieldTally::Way& FieldTally::start_way(char separator) {
  const int64_t cells = cells_.count();
  Way& way = ways_.emplace_back(separator, cells_, cells_.distinct(), DistinctCount(4 * capacity_), cells);
  if (cells > 0) way.fewest = way.most = 1;
  if (separator == kWords) way.values.settle(Kind::kText);
  return way;
}

void FieldTally::start_ways(std::string_view cell, bool is_stored_list) {
  if (std::ranges::any_of(ways_, &Way::is_certain)) return;
  if (is_stored_list) {
    ways_.clear();
    start_way(kWays[0]).is_certain = true;
    return;
  }
  unsigned bits = 0;
  for (const unsigned char byte : cell) bits |= kWayBits[byte];
  for (size_t i = 0; bits != 0 && !rules_.type; ++i, bits >>= 1) {
    if ((bits & 1) == 0 || ruled_out_.find(kWays[i]) != std::string::npos) continue;
    if (std::ranges::count(ways_, kWays[i], &Way::separator) == 0) start_way(kWays[i]);
  }
}

void FieldTally::end_useless_ways() {
  std::erase_if(ways_, [&](const Way& way) {
    const int64_t cells = cells_.count() - way.start;
    if (way.is_certain || cells <= kCellsOnTrial) return false;
    const bool has_clauses =
        way.separator != kWords && way.values.words_per_value() >= most_words_in_item(way.separator);
    if (has_clauses) ruled_out_ += way.separator;
    return has_clauses || 500 * way.splits < cells;
  });
}

std::span<const std::string_view> FieldTally::split(char separator, std::string_view cell, FileReading& file,
                                                    size_t column) {
  if (separator == kWords) return file.tokenizer.words(cell);
  items_.clear();
  const auto take = [&](std::string_view item) {
    if (item != cell) item = replaced(item);
    if (!file.missing.contains(item)) items_.push_back(item);
  };
  if (!file.table.items(column).empty() && cell == file.table.cells()[column]) {
    for (const std::string_view item : file.table.items(column)) take(item);
    return items_;
  }
  for (size_t first = 0; first <= cell.size();) {
    const size_t end = std::min(cell.find(separator, first), cell.size());
    take(without_padding(cell.substr(first, end - first)));
    first = end + 1;
  }
  return items_;
}

void FieldTally::add_to(Way& way, std::span<const std::string_view> items, const Origin& origin) {
  for (const std::string_view& item : items) {
    const ValueTally::Value value = way.values.read(item, origin);
    way.values.add(value, origin);
    if (way.separator == ',') (&item == items.data() ? way.firsts : way.laters).add(value.hash);
  }
  way.fewest = std::min(way.fewest, std::ssize(items));
  way.most = std::max(way.most, std::ssize(items));
}

FieldTally::Marks FieldTally::add(FileReading& file, size_t column) {
  const std::string_view cell = replaced(file.table.cells()[column]);
  if (file.missing.contains(cell)) return {};
  Origin origin = file.origin(column);
  origin.is_replaced = cell.data() != file.table.cells()[column].data();
  const ValueTally::Value value = cells_.read(cell, origin);
  const bool is_single = value.number || value.date;
  if (!is_single || cells_.count() < kDoubtedCells) {
    start_ways(cell, file.table.is_list(column) || file.table.items(column).size() > 1);
  }
  cells_.add(value, origin);

  for (Way& way : ways_) {
    const std::span<const std::string_view> items = split(way.separator, cell, file, column);
    add_to(way, items, file.origin(column, way.separator));
    way.splits += !is_single && items.size() > 1;
  }
  end_useless_ways();
  return {value.number.value_or(value.date.value_or(value.boolean.value_or(NAN))), mark_of(value.hash)};
}

void FieldTally::collect_doubts(FileReading& file, size_t column) {
  if (!doubt_) doubt_ = file.origin(column).spellings.doubt(column);
  for (Way& way : ways_) {
    if (!way.doubt) way.doubt = file.origin(column, way.separator).spellings.doubt(column);
  }
}

bool FieldTally::is_list(const Way& way) const {
  const int64_t cells = cells_.count(), items = way.values.distinct().distinct();
  const double words = way.values.words_per_value();
  const Kind kind = way.values.kind();
  if (way.splits == 0 || (way.separator == '|' ? 200 : 50) * way.splits < cells) return false;
  // 1,5 beside 2.5 is a number that is spelled against its column.
  if (kind == Kind::kNumber) {
    return way.separator != ',' || way.most > 2 || way.fewest == 2 || way.values.are_whole();
  }
  if (kind != Kind::kCategory) return true;
  if (words >= most_words_in_item(way.separator)) return false;
  if (way.separator == '|') return true;
  if (way.separator == ';') return words < 3 || items < cells_.distinct().distinct();

  // Tags come in any place, unlike the parts of "Portland, OR" or "Married, spouse absent".
  const int64_t firsts = way.firsts.distinct(), laters = way.laters.distinct();
  const bool change_places = 10 * (firsts + laters - items) >= 3 * std::min(firsts, laters);
  const bool vary_in_length = way.most >= way.fewest + 2;
  return (change_places && (vary_in_length || items <= cells_.distinct().distinct())) ||
         (words < 1.1 && vary_in_length);
}

// Sentences are text. A few words are, if they come in so many combinations that few are ever seen again.
bool FieldTally::is_text(const Way& way) const {
  const int64_t cells = cells_.count(), distinct = cells_.distinct().distinct();
  const double words = cells_.words_per_value();
  if (rules_.is_label || 5 * way.splits < cells) return false;
  if (words >= 6) return distinct > 3 || (distinct > 1 && distinct == cells);
  const bool are_mostly_new = distinct >= 15 && 2 * distinct > cells;
  const bool share_words = distinct > 2 * way.values.distinct().distinct();
  return words >= 3 ? are_mostly_new || (share_words && distinct > 100) : words >= 2 && are_mostly_new && share_words;
}

const FieldTally::Way* FieldTally::choose_way() const {
  if (!ways_.empty() && ways_.front().is_certain) return &ways_.front();
  const Kind kind = cells_.kind();
  for (const char separator : kWays) {
    const auto way = std::ranges::find(ways_, separator, &Way::separator);
    // A few lists among single numbers are not strays, but a sentence among them is.
    if (way == ways_.end() || (kind != Kind::kCategory && way->values.kind() != kind)) continue;
    if (separator == kWords ? is_text(*way) : is_list(*way)) return &*way;
  }
  return nullptr;
}

Field FieldTally::describe(int64_t rows) const {
  Field field{.name = name_, .missing = rows - cells_.count()};
  const Way* way = cells_.count() == 0 ? nullptr : choose_way();
  if (way == nullptr) {
    field.missing += cells_.describe(field);
    field.fewest_values = field.most_values = field.values > 0 ? 1 : 0;
  } else {
    way->values.describe(field);
    if (way->separator != kWords) field.separator = way->separator;
    field.fewest_values = way->fewest;
    field.most_values = way->most;
  }
  cells_.describe_spelling(field);
  if (field.kind == Kind::kNumber || field.kind == Kind::kDate) field.doubt = way == nullptr ? doubt_ : way->doubt;
  return field;
}

}  // namespace reckon::profile
