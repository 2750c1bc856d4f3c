#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "profile/row_sample.h"

namespace reckon::profile {

/// Tells which fields alone give a label away. Each row is judged by the others, so a field of ids predicts nothing.
/// It takes about 40 rows outside the commonest class to be sure, or 10 for a plain renaming.
class LeakJudge {
 public:
  explicit LeakJudge(const Series& label);

  /// The `evidence` of a Leak, if the field is one. It has the label's rows.
  [[nodiscard]] std::optional<std::string> judge(const Series& field) const;

 private:
  struct Pair;

  [[nodiscard]] std::optional<std::string> as_classes(const std::vector<Pair>& pairs, bool has_order) const;
  [[nodiscard]] std::optional<std::string> as_numbers(const std::vector<Pair>& pairs, bool has_order) const;
  [[nodiscard]] std::optional<std::string> as_threshold(const std::vector<Pair>& pairs) const;

  std::vector<size_t> rows_;     // Those with a label, sorted by it.
  std::vector<size_t> classes_;  // For each of them, its label's place among `labels_`.
  std::vector<double> labels_;   // Distinct and sorted.
  std::vector<double> ranks_;    // Of those, centred on 0.
  size_t outside_commonest_ = 0;
  bool has_order_;
};

}  // namespace reckon::profile
