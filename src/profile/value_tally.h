#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "data/missing_values.h"
#include "formats/cells/spellings.h"
#include "profile/profile.h"
#include "profile/sketches.h"

namespace reckon::profile {

/// Where a value comes from: a column of the current row.
struct Origin {
  const TableReader& table;
  size_t column;
  Spellings& spellings;
  const MissingValues& missing;
  bool is_replaced = false;  ///< So it is spelled as the options spell, not as the file does.
};

/// Values, counted as terms and at the same time as booleans, numbers and dates, for as long as each of those is
/// possible. So the kind can be told at the end, however late the values change their look.
class ValueTally {
 public:
  struct Value {
    std::string_view text;
    uint64_t hash = 0;
    bool is_blank = false;  ///< Such as "None": missing, unless it is among categories.
    std::optional<double> boolean;
    std::optional<double> number;
    std::optional<double> date;
  };

  /// `capacity` is that of the sketches. Only `kind` is tried, if that is known.
  explicit ValueTally(size_t capacity, std::optional<Kind> kind = std::nullopt);

  /// `text` is not missing.
  [[nodiscard]] Value read(std::string_view text, const Origin& origin) const;
  void add(const Value& value, const Origin& origin);
  /// From now on the values are of this kind.
  void settle(Kind kind);

  /// Never kText, unless it was settled so.
  [[nodiscard]] Kind kind() const;
  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] const DistinctCount& distinct() const { return distinct_; }
  [[nodiscard]] bool are_whole() const { return numbers_.are_whole; }
  [[nodiscard]] double words_per_value() const;

  /// Fills in what there is to say of the values, and returns how many of them turned out to be missing.
  int64_t describe(Field& field) const;
  /// Fills in `dtype` and `mixture`.
  void describe_spelling(Field& field) const;

 private:
  // The values as one kind that has an order.
  struct Scale {
    explicit Scale(size_t capacity);
    void add(std::optional<double> number, const Value& value, const Origin& origin);
    [[nodiscard]] bool has_few_strays() const;

    bool is_open = true;
    bool is_certain = false;
    Moments moments;
    Quantiles quantiles;
    NumberCounts counts;
    DistinctCount distinct;
    bool are_whole = true;
    bool has_risen = false;
    bool has_fallen = false;
    double last = 0;
    TermCounts strays;
    std::string first_stray;
    std::string first_stray_place;
  };

  void note_numeral(std::string_view text, double number);
  [[nodiscard]] bool are_booleans() const;
  [[nodiscard]] bool are_dates() const;
  [[nodiscard]] bool are_numbers() const;
  [[nodiscard]] std::vector<Count> boolean_counts() const;

  std::optional<Kind> known_kind_;
  TermCounts terms_;
  DistinctCount distinct_;
  Scale booleans_;
  Scale numbers_;
  Scale dates_;
  int64_t count_ = 0;
  int64_t blanks_ = 0;
  int64_t numerals_ = 0;  // Infinite ones too.
  int64_t codes_ = 0;     // Numerals that are no quantities: 02134, or one too long for a double.
  bool has_fractions_ = false;
  double spare_words_ = 0;  // Beyond the first of each value.
};

}  // namespace reckon::profile
