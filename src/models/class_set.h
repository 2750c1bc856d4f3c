#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ops/vocabulary.h"
#include "reckon/graph/nest.h"

namespace reckon {

/// A vector with an element for each class, as [batch, classes].
Tensor for_each_row(const Tensor& per_class, const Tensor& logits);

/// The classes of a head: their ids, and their names if there is a label_vocabulary.
class ClassSet {
 public:
  ClassSet(int64_t count, const std::vector<std::string>& label_vocabulary);

  /// Labels as numbers, in their own shape. With `soft`, they may lie between two classes.
  [[nodiscard]] Tensor ids(const Tensor& labels, bool soft) const;
  /// A string vector. Without a vocabulary, a name is the id in decimal.
  [[nodiscard]] Tensor names() const;
  /// What follows from one logit for each class, of which only one is right.
  [[nodiscard]] Nest predictions(const Tensor& class_logits) const;

  /// For classes_for_class_based_metrics.
  [[nodiscard]] int64_t find(const std::variant<int64_t, std::string>& id_or_name) const;
  /// The class as the key of a metric has it.
  [[nodiscard]] std::string key(int64_t id) const;

 private:
  int64_t count_;
  std::shared_ptr<const Vocabulary> vocabulary_;
};

}  // namespace reckon
