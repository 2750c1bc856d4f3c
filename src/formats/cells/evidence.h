// What the cells of a file show about a question of spelling, such as which of two marks is the decimal one.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/table_reader.h"

namespace reckon {

/// A set of the question's answers.
using Answers = std::bitset<3>;

/// The only one, if there is only one.
std::optional<size_t> sole_answer(Answers answers);

/// What one cell has to say.
struct Testimony {
  Answers allowed;          ///< Those under which it can be read.
  bool is_neutral = false;  ///< They all give it the same value, and exclude nothing.
};

/// Each column's findings depend on the file alone, not on how far it has been read.
class Evidence {
 public:
  struct Votes {
    std::array<int64_t, 3> allowing{};
    int64_t neutral = 0;
    int64_t misfits = 0;  ///< Cells with digits that no answer can read.

    /// The answers that the most cells allow.
    [[nodiscard]] Answers leaders() const;
  };

  Evidence(const TableReader& table, std::function<Testimony(std::string_view)> hear);

  void expect_lists(size_t column, char separator) { columns_[column] = {separator}; }

  const Votes& in_first_rows(size_t column);
  /// Reads the file again, unless it is a pipe, until the column has one leader.
  const Votes& in_whole_file(size_t column);
  /// The answer of the other columns, if those that have one agree.
  std::optional<size_t> in_other_columns(size_t column);

 private:
  struct Column {
    std::optional<char> separator;
    std::optional<Votes> first_rows;
    std::optional<Votes> whole_file;
  };

  void count(size_t column, std::string_view cell, Votes& votes) const;
  void read_on(std::vector<size_t> open);

  const TableReader& table_;
  std::function<Testimony(std::string_view)> hear_;
  std::vector<Column> columns_;
};

}  // namespace reckon
