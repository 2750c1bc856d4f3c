#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "reckon/models/models.h"

namespace reckon {

/// The top of a model: what turns logits into predictions, a loss and metrics.
class Head {
 public:
  using Metrics = std::map<std::string, Metric>;
  using TrainOpFn = std::function<Tensor(const Tensor& loss)>;

  virtual ~Head() = default;

  [[nodiscard]] int64_t logits_dimension() const { return logits_dimension_; }

  /// `logits` are float32 [batch, logits_dimension].
  [[nodiscard]] EstimatorSpec create_estimator_spec(const Nest& features, const Nest& labels, Mode mode,
                                                    const Tensor& logits, const TrainOpFn& train_op_fn) const;

 protected:
  Head(int64_t logits_dimension, WeightColumn weight_column, Reduction reduction)
      : logits_dimension_(logits_dimension), weight_column_(std::move(weight_column)), reduction_(reduction) {}

  /// Labels as [batch, width]. Throws InvalidArgument if they have another number of values per example.
  static Tensor as_columns(const Tensor& labels, int64_t width);

 private:
  [[nodiscard]] virtual Nest predictions(const Tensor& logits) const = 0;
  /// Checks the labels, and gives them as the two methods below take them.
  [[nodiscard]] virtual Tensor prepare_labels(const Tensor& labels) const = 0;
  /// Not yet weighted or reduced.
  [[nodiscard]] virtual Tensor losses(const Tensor& labels, const Tensor& logits) const = 0;
  /// All but "average_loss".
  [[nodiscard]] virtual Metrics metrics(const Tensor& labels, const Nest& predictions, const Tensor& weights) const = 0;

  [[nodiscard]] Tensor weights(const Nest& features) const;

  int64_t logits_dimension_;
  WeightColumn weight_column_;
  Reduction reduction_;
};

/// Binary for two classes, with one logit; otherwise multi-class.
std::shared_ptr<const Head> make_head(const ClassifierOptions& options);
std::shared_ptr<const Head> make_head(const RegressorOptions& options);

}  // namespace reckon
