// All that a report says, as plain data of bounded size. analysis/ finds it, and page/ shows it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace reckon::report {

using Names = std::vector<std::string>;

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

using Points = std::vector<Point>;

struct Score {
  std::string metric;
  double value = 0;
  std::optional<double> baseline;  ///< Of a model that knows only how common each label is.
};

struct Learning {
  Points training_loss;    ///< By global step, as are the others.
  Points evaluation_loss;  ///< Empty if it is not on the scale of the training loss.
  std::string metric;      ///< The one that the job watches, or else its main one.
  Points evaluations;
  std::optional<Point> best;
  bool is_of_held_rows = false;
};

struct RocCurve {
  std::string name;  ///< Of the class that counts as positive.
  Points points;
  double area = 0;
};

/// Counts are sums of weights.
struct ClassResult {
  std::string name;
  double actual = 0;
  double predicted = 0;
  double right = 0;
};

struct Classification {
  int64_t class_count = 0;
  std::vector<ClassResult> classes;  ///< The commonest, in the model's order.
  /// By actual and then by predicted class. If classes are left out, a last row and column hold them all.
  std::vector<std::vector<double>> confusion;
  std::vector<RocCurve> roc;  ///< With more than two classes, of a sample.
  Points precision_by_recall;
  /// From the probability of the positive class, or with more classes of the likeliest, to how often it was right.
  Points calibration;
};

struct Histogram {
  double low = 0;
  double high = 0;
  std::vector<double> shares;
};

struct LabelDimension {
  std::string name;
  double rmse = 0;
  double r2 = 0;
  Points actual_by_predicted;  ///< A sample.
  Histogram residuals;
};

struct Regression {
  int64_t dimension_count = 0;
  std::vector<LabelDimension> dimensions;  ///< The first few.
};

/// How much worse the metric gets when a field is shuffled.
struct Importance {
  std::string field;
  double mean = 0;
  double lowest = 0;
  double highest = 0;
};

struct Importances {
  std::string metric;
  int64_t rows = 0;
  int64_t repeats = 0;
  int64_t field_count = 0;
  std::vector<Importance> fields;  ///< The most important first. Of very many fields, those that passed a screening.
};

struct Weight {
  std::string column;
  std::string term;
  std::string output;  ///< The class or dimension, if the model has several outputs.
  double value = 0;
};

struct Weights {
  int64_t count = 0;
  std::vector<Weight> positive;  ///< The largest in size first.
  std::vector<Weight> negative;
};

enum class Role { kLabel, kInput, kWeight, kUnused };

struct FieldSummary {
  profile::Field profile;
  Role role = Role::kUnused;
  std::optional<double> unknown_share;  ///< Of its values in the scored rows: those that a vocabulary lacks.
};

struct Table {
  std::string files;
  int64_t rows = 0;
  int64_t field_count = 0;
  std::vector<FieldSummary> fields;
};

struct Collisions {
  std::string column;
  int64_t buckets = 0;
  int64_t values = 0;   ///< Distinct.
  int64_t used = 0;     ///< Buckets.
  int64_t sharing = 0;  ///< Values that are not alone in their bucket.
  /// The share of all occurrences that fall in a bucket whose commonest value is another.
  double blurred_share = 0;
  Names example;  ///< Two common values of one bucket.
};

/// From this `blurred_share` on, a column is worth more buckets.
inline constexpr double kManyBlurred = 0.1;

struct Hashing {
  int64_t rows = 0;
  bool is_whole = true;  ///< False if the table has more rows.
  std::vector<Collisions> columns;
};

struct Findings {
  std::string model_dir;
  std::string label;
  std::string model_type;
  int64_t input_count = 0;
  int64_t parameter_count = 0;
  int64_t global_step = 0;
  std::string checkpoint;  ///< "newest" or "best".
  std::string rows;        ///< Those that the scores are of: "6,512 rows held back from census.csv".
  bool is_weighted = false;
  Names warnings;

  std::vector<Score> scores;
  std::optional<Classification> classification;
  std::optional<Regression> regression;
  std::optional<Importances> importances;
  std::optional<Weights> weights;
  Learning learning;
  std::optional<Table> table;
  Hashing hashing;
  std::string job;  ///< As YAML, with long lists cut.
};

}  // namespace reckon::report
