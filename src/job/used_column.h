// What is known of a model's columns once the job has been read: enough to fit them, and to say what their ids mean.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "job/transform.h"
#include "reckon/columns/feature_column.h"
#include "reckon/data/csv.h"

namespace reckon::job {

struct NumericDetails {
  int64_t size = 1;
  DType dtype = DType::kFloat32;
  bool fills_with_mean = false;  ///< Then missing values count in none of its statistics.
  std::vector<double> defaults;  ///< One for each element. Empty until the means are fitted.
  Transform transform;

  [[nodiscard]] bool is_fitted() const { return !defaults.empty() && transform.is_fitted(); }
};

struct BucketDetails {
  int64_t num_buckets = 0;        ///< As many as were asked for. There may be fewer.
  std::vector<float> boundaries;  ///< Empty until they are fitted.

  [[nodiscard]] bool is_fitted() const { return !boundaries.empty(); }
};

struct VocabularyDetails {
  static constexpr int64_t kUsualMaxSize = 100'000;

  DType dtype = DType::kString;  ///< Or int64, or float32 for numbers that are matched by value.
  int64_t min_count = 1;
  int64_t max_size = kUsualMaxSize;
  /// By id, with numbers as text. Unset until they are fitted, which may find none.
  std::optional<Names> terms = std::nullopt;

  [[nodiscard]] bool is_fitted() const { return terms.has_value(); }
};

using ColumnDetails = std::variant<std::monostate, NumericDetails, BucketDetails, VocabularyDetails, CalendarUnit>;

inline bool is_fitted(const ColumnDetails& details) {
  return std::visit(
      [](const auto& own) {
        if constexpr (requires { own.is_fitted(); }) return own.is_fitted();
        return true;
      },
      details);
}

struct UsedColumn {
  std::string name;  ///< In the job.
  std::string type;
  FeatureColumn column;           ///< Its `num_buckets()` is the number of ids.
  Names parts;                    ///< The columns that it is made of.
  Names raw_keys;                 ///< The fields whose raw values it crosses.
  std::optional<CsvField> field;  ///< What it reads itself. A vocabulary of float32 reads NaN for a missing number.
  ColumnDetails details;

  /// Null for a column of another type.
  template <class Details>
  [[nodiscard]] const Details* as() const {
    return std::get_if<Details>(&details);
  }
};

}  // namespace reckon::job
