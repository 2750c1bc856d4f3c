// What the fields of a table hold, found in one pass and in memory that does not grow with the rows.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reckon/data/csv.h"

namespace reckon::profile {

enum class Kind {
  kEmpty,    ///< Always missing.
  kBoolean,  ///< In any of the usual spellings, 0 and 1 too.
  kNumber,
  kDate,
  kCategory,
  kText,  ///< Words.
};

struct Count {
  std::string value;
  int64_t count = 0;
};

struct Numbers {
  double min = 0;
  double max = 0;
  double mean = 0;
  double stddev = 0;
  std::vector<double> percentiles;  ///< 101, from `min` to `max`.
  bool are_whole = false;
  bool are_sorted = false;  ///< They never fall, or never rise, from one row to the next.
};

/// A field's values are its cells, or the items of its lists, or the words of its texts.
struct Field {
  std::string name;
  Kind kind = Kind::kEmpty;
  std::optional<char> separator;  ///< If the cells are lists of that kind.
  int64_t missing = 0;            ///< Cells.
  int64_t values = 0;
  int64_t fewest_values = 0;  ///< In a cell that is not missing.
  int64_t most_values = 0;
  int64_t distinct = 0;  ///< Values. Exact while they are few, and then within a few percent.
  int64_t repeated = 0;  ///< Likewise: the distinct values that come more than once.
  /// The commonest values, first the commonest: all of them up to 1,024, or in a wide table 64 and more. Numbers and
  /// dates are spelled in one way, and true and false as the file mostly does. A value is cut after 256 bytes.
  std::vector<Count> commonest;
  Numbers numbers;  ///< Of numbers, of booleans as 0 and 1, and of dates as days since 1970.
  /// A few cells, such as "forty" among numbers, do not change the kind. These are all their spellings.
  std::vector<Count> strays;
  std::string first_stray_place;  ///< "PATH:LINE".
  /// How far the mix of values differs between long stretches of rows: 0 if they are shuffled, 1 if sorted by it.
  double orderliness = 0;
  /// Of numbers or dates that can be read in two ways, and so were guessed: a whole message, with the key to set.
  std::optional<std::string> doubt;
  /// The first of int64, float32 and string that holds each cell as it is written. kVoid if there is none.
  DType dtype = DType::kVoid;
  /// Where most cells are numbers but not all, whatever the kind: a whole message that shows the first of the others.
  std::optional<std::string> mixture;
};

/// A field that alone predicts the label almost perfectly.
struct Leak {
  std::string field;
  std::string evidence;  ///< Goes on from the field's name: "alone gives the label in 99.8% of the rows".
};

struct Table {
  /// With a label, if there is one. A label such as "unknown" among numbers counts here, and in its field's `missing`.
  int64_t rows = 0;
  int64_t bytes = 0;  ///< Of their cells.
  std::vector<Field> fields;
  std::optional<size_t> label;  ///< Its place among the fields.
  std::vector<Leak> leaks;
  /// The `names` and `skip_rows` that csv_dataset needs, where the options left them out and the files have no
  /// ordinary header.
  std::vector<std::string> names;
  int64_t skip_rows = 0;
};

struct ProfileOptions {
  std::map<std::string, char> lists;  ///< The separators of fields that are known to hold lists.
  bool notices = true;                ///< False for a caller who reads the files again, and hears them then.
};

/// Reads every field as csv_dataset would with these options, whose `fields` it ignores. `options.label` names a field.
/// The fields are those of the first file. Throws as csv_dataset does, but a table without rows is no error.
Table profile_table(const std::vector<std::string>& patterns, const CsvOptions& options,
                    const ProfileOptions& how = {});

}  // namespace reckon::profile
