#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reckon/data/dataset.h"
#include "reckon/formats/cells.h"
#include "reckon/formats/table_layout.h"

namespace reckon {

/// How one field of a table becomes a feature.
struct CsvField {
  std::string name;  ///< The feature's key.
  /// kFloat32, kFloat64, kInt32, kInt64 or kString. A number must be finite.
  DType dtype = DType::kFloat32;
  /// The table's field, if it is not `name`. Several features may read one field in different ways.
  std::string source;
  /// For a missing number. -1 gives an integer no categorical id. A missing string is "", which has no id either.
  double default_value = 0;
  /// Makes the cell a list, such as "red|green". Spaces around an item are dropped. The feature is a RaggedTensor
  /// without the missing items, or with `size` a dense vector in which they take the default.
  std::optional<char> separator = std::nullopt;
  std::optional<int64_t> size = std::nullopt;
  /// Another list feature, whose items these belong to one by one, as weights do to their ids. The two cells must be
  /// equally long, and an item here is left out when that one is missing.
  std::string parallel_to;
  /// Called for each value that is not missing, with a number in its plain spelling. It may return what is wrong with
  /// the value and how to mend that, which makes the row bad: "is not one of the classes a, b. Add it to
  /// label_vocabulary." It may be called on any thread.
  std::function<std::optional<std::string>(std::string_view value)> check;
  /// For a string that is only carried along, such as a row's key: `na_values` and `replace` do not apply.
  bool verbatim = false;
  bool required = false;  ///< A missing value makes the row bad, instead of taking the default.
  /// In place of `source`: several of the table's fields, which make the feature a vector with an element for each.
  std::vector<std::string> sources;
  /// What false and true are as strings, if the table's field is of CellType::kBoolean.
  std::array<std::string, 2> boolean_terms = {"false", "true"};
  /// For a string: a cell that is a number is given in its shortest spelling, so that "3.0" and "3,00" are both "3".
  bool shortens_numbers = false;
};

/// Splits the rows in two by their numbers alone, so the same rows go together however a file is spelled.
struct Holdout {
  double fraction = 0;  ///< Of the rows to hold back, below 1. They are drawn evenly from all along the files.
  uint64_t seed = 0;
  bool reads_held_rows = false;  ///< Instead of the others.
};

struct CsvOptions {
  /// The features to read. Empty: every field, as int64, float32 or string according to the first 10,000 rows.
  std::vector<CsvField> fields;
  /// One of the features. It makes each element a tuple of the other features and the label. A row without a label is
  /// left out, and counted in a notice.
  std::string label;
  /// The fields of a file without a header. Empty: the first row of each file names them.
  std::vector<std::string> names;
  /// One of `names` that the files may lack, as a file to predict from lacks the label.
  std::string optional_name;
  /// Unset: whichever of comma, tab, semicolon and pipe the file uses.
  std::optional<char> delimiter = std::nullopt;
  /// Lines at the top of each file to pass over, before the header if there is one.
  int64_t skip_rows = 0;
  /// The cells that mean "missing". An empty cell always does. As long as all of these are listed, so do "None", "-"
  /// and the like among numbers, dates and booleans.
  std::vector<std::string> na_values = {"",       "?",       "NA",      "N/A",   "n/a",   "#N/A",  "<NA>",   "NaN",
                                        "nan",    "NULL",    "null",    "Null",  "NAN",   "NaT",   "(null)", "\\N",
                                        "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  /// For a field of the table, cells to read as other text. Applied before `na_values`.
  std::map<std::string, std::map<std::string, std::string>> replace;
  /// How many bad rows one pass over the files may skip, with a notice, before the next one is an error.
  int64_t max_bad_rows = 0;
  Holdout holdout;
  /// The table's fields that hold booleans, dates or free text. A feature that reads text is a list of strings.
  std::map<std::string, CellType> types;
  /// '.' or ',', and the order in dates. Each file shows its own; these are for one that leaves 1.234 or 01/02/2024
  /// open, which is otherwise an error.
  std::optional<char> decimal = std::nullopt;
  std::optional<DateOrder> date_order = std::nullopt;
  /// One of iconv's, for text that is not plainly Unicode. Empty: UTF-8, and Windows-1252 for a cell that is not.
  std::string encoding;
  /// Refuses a file of another. Unset: each file's first bytes tell.
  std::optional<TableFormat> format = std::nullopt;
};

/// Streams the rows of a table, or of those that match a pattern, in memory that does not grow with the rows. A table
/// is delimited text, a Parquet file or a TFRecord file of Examples, and may be compressed with gzip.
/// Each element is a map of features, or with `options.label` a tuple of such a map and the label.
/// Throws NotFound at once. Iterating throws InvalidArgument for a bad row, with the file, line and value, and if
/// there are no rows at all.
Dataset csv_dataset(const std::string& pattern, const CsvOptions& options = {});
/// The same for several paths or patterns, in order.
Dataset csv_dataset(const std::vector<std::string>& patterns, const CsvOptions& options = {});
inline Dataset csv_dataset(std::initializer_list<std::string> patterns, const CsvOptions& options = {}) {
  return csv_dataset(std::vector(patterns), options);
}

/// csv_dataset, for files that must be Parquet.
inline Dataset parquet_dataset(const std::string& pattern, CsvOptions options = {}) {
  options.format = TableFormat::kParquet;
  return csv_dataset(pattern, options);
}

}  // namespace reckon
