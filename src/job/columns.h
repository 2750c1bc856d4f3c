// The `columns` section: each entry becomes a feature column, and says what it needs from the table.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "job/data.h"
#include "job/setting.h"
#include "job/trait.h"
#include "job/used_column.h"

namespace reckon::job {

/// In a fitted column, the key of the map that holds the keys which asked for that.
inline constexpr const char* kFittedWith = "fitted_with";

struct DeclaredColumn {
  Setting entry;
  std::string type;
  std::optional<FeatureColumn> column;       ///< Unset while its entry is being read.
  std::vector<const DeclaredColumn*> parts;  ///< The columns that it is made of.
  std::optional<CsvField> field;             ///< What it reads itself.
  std::optional<DType> number_type;          ///< As declared, if that holds numbers and not categories.
  Names raw_keys;                            ///< The fields whose raw values it crosses.
  Traits traits;
  ColumnDetails details;
};

/// Reads every entry, in whatever order they refer to each other. It borrows the job's document and `data`.
class Columns {
 public:
  Columns(const Setting& section, const Data& data);

  /// The column that a setting names.
  const DeclaredColumn& named(const Setting& reference);
  /// The same, if it has ids.
  const DeclaredColumn& categorical(const Setting& reference);

  [[nodiscard]] const std::map<std::string, DeclaredColumn>& all() const { return columns_; }
  [[nodiscard]] const Data& data() const { return data_; }

  /// What is probably a mistake, but not certainly.
  Names doubts;
  /// The path of each vocabulary_file column's file, by the column's name.
  std::map<std::string, std::string> vocabulary_files;

 private:
  const DeclaredColumn& read(const Setting& entry);

  Setting section_;
  const Data& data_;
  std::map<std::string, DeclaredColumn> columns_;
  Names unfinished_;
};

/// Each reads `declared.entry`, fills in the rest of `declared`, and returns the column.
FeatureColumn read_numeric(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_bucketized(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_identity(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_vocabulary_list(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_vocabulary_file(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_hash_bucket(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_keyed(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_missing(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_calendar(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_crossed(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_weighted(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_indicator(DeclaredColumn& declared, Columns& columns);
FeatureColumn read_embedding(DeclaredColumn& declared, Columns& columns);

/// The field that a column reads: its `key`, or else its name. This is one of its traits.
std::string read_key(DeclaredColumn& declared);

/// How a field is read for its ids.
CsvField categorical_field(const std::string& name, DType dtype, const Data& data);
/// How it is read for numbers that are NaN where they are missing.
CsvField optional_number_field(const std::string& name, DType dtype, const Data& data);

/// The key that says how to fit `result`: the entry's own, or the one in its `fitted_with`. The first is refused if
/// `result` is set.
Setting fitting_key(const Setting& entry, std::string_view key, const Setting& result);

}  // namespace reckon::job
