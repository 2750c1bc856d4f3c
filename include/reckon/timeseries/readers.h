// A series in memory, from arrays or a table. A reader sorts the rows, merges those of one time, and fills gaps with
// missing values, each with a notice. The constructors throw InvalidArgument for what they cannot mend.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reckon/data/csv.h"
#include "reckon/graph/nest.h"
#include "reckon/timeseries/timeline.h"

namespace reckon::timeseries {

/// The keys of the features. Any other feature is exogenous: something that is known of each step, in the future too.
inline constexpr const char* kTimes = "times";
inline constexpr const char* kValues = "values";

/// What becomes of the values of rows that have the same time. Their exogenous features are those of the last.
enum class RepeatedTimes {
  kMean,  ///< With a warning, unless they are equal.
  kSum,
  kLast,
  kRefuse,
};

/// One row for each step, from the first that has a value to the last.
struct Series {
  Timeline timeline;
  int64_t first_step = 0;
  std::vector<std::string> names;  ///< Of the values.
  std::string time_name;           ///< The field that had the times.
  Tensor values;                   ///< float64 [steps, names], with NaN for a missing one.
  Nest exogenous;                  ///< A map of [steps, ...], or nothing. A gap repeats the row before it.
};

/// Its subclasses only construct one, so it can be passed by value.
class TimeSeriesReader {
 public:
  explicit TimeSeriesReader(Series series) : series_(std::move(series)) {}

  [[nodiscard]] const Series& series() const { return series_; }
  [[nodiscard]] int64_t steps() const { return series_.values.shape()[0]; }
  [[nodiscard]] int64_t num_features() const { return series_.values.shape()[1]; }
  /// kTimes, int64 [steps]; kValues, float32 [steps, num_features]; and the exogenous features.
  [[nodiscard]] Nest read_full() const;
  /// `count` steps, after the first `skipped`. It is for holding the end of a series back.
  [[nodiscard]] TimeSeriesReader slice(int64_t skipped, int64_t count) const;

 private:
  Series series_;
};

struct NumpyReaderOptions {
  RepeatedTimes repeated = RepeatedTimes::kMean;
};

class NumpyReader : public TimeSeriesReader {
 public:
  /// `data` has kTimes, [rows]; kValues, [rows] or [rows, num_features], in which NaN is missing; and any exogenous
  /// features, [rows, ...].
  explicit NumpyReader(const Nest& data, const NumpyReaderOptions& options = {});
};

struct CSVReaderOptions {
  /// TF's way: for each field in turn kTimes, kValues, which may be there several times, or an exogenous feature's key.
  std::vector<std::string> column_names;
  std::vector<DType> column_dtypes;  ///< One for each of those. Empty: as the cells suggest.
  /// Unset: a header is found, if there is one.
  std::optional<int64_t> skip_header_lines = std::nullopt;

  /// Or else by name, where the fields of a file without a header are "column_1", "column_2" and so on.
  std::string time;                 ///< Empty: the first field of dates, or else the first field.
  std::vector<std::string> values;  ///< Empty: all other fields of numbers.
  std::vector<std::string> exogenous;

  RepeatedTimes repeated = RepeatedTimes::kMean;
  CsvOptions table;  ///< The layout and spellings. Its `fields` and `label` must be empty.
};

/// Reads any table that csv_dataset does, twice, so not a pipe. Times are numbers, dates, or the likes of 20240131,
/// 202401 and 2024-Q1. A table of one field has only values, at times 1, 2, 3 and so on.
class CSVReader : public TimeSeriesReader {
 public:
  explicit CSVReader(const std::vector<std::string>& patterns, const CSVReaderOptions& options = {});
  explicit CSVReader(const std::string& pattern, const CSVReaderOptions& options = {})
      : CSVReader(std::vector{pattern}, options) {}
};

}  // namespace reckon::timeseries
