#pragma once

#include <string>
#include <vector>

#include "job/forecast/seasons.h"

namespace reckon::forecast {

/// A forecast of one value, with an entry for each step.
struct Band {
  Vector mean;
  Vector lower;
  Vector upper;
};

/// The scale on which a model sees the values: as they are, or their roots or logarithms, and then standardized.
class Transform {
 public:
  enum class Kind { kPlain, kRoot, kLogarithm };

  Transform(Kind kind, const Vector& values);

  [[nodiscard]] Kind kind() const { return kind_; }
  /// A value that it cannot take becomes missing.
  [[nodiscard]] Vector apply(Vector values) const;
  /// With a variance, the mean of what is normal on its scale.
  [[nodiscard]] double undo(double value, double variance = 0) const;
  /// Added to a score on its scale, it gives one that compares with those on the others.
  [[nodiscard]] double handicap() const { return handicap_; }

 private:
  Kind kind_;
  double centre_ = 0;
  double spread_ = 1;
  double handicap_ = 0;
};

/// Regressions of many forms, each of which counts by its score.
class Ensemble {
 public:
  static constexpr int64_t kFewestValues = 3;

  /// `values` start with a known one. `steps` counts them and all that will be forecast.
  Ensemble(const Vector& values, const SeasonHints& hints, size_t steps);

  /// For the steps after `values`, which start as those that it was fitted on, and may be more.
  [[nodiscard]] Band predict(const Vector& values, size_t horizon, double interval) const;
  /// Of its seasons, first the clearest.
  [[nodiscard]] const Vector& periods() const { return periods_; }
  /// The model that counts most, in words.
  [[nodiscard]] std::string description() const;

 private:
  struct Member {
    Transform transform;
    Regression regression;
    std::string description;
    double score = 0;
    double weight = 0;
  };

  void add_members(const Transform& transform, const Vector& values, const Seasons& found, size_t steps);
  void weigh_members(double count);

  std::vector<Member> members_;  // None for a constant.
  Vector periods_;
  bool is_never_negative_ = false;
};

}  // namespace reckon::forecast
