// A head is the top of a model: what turns logits into predictions, a loss and metrics. With one, a model function is
//   const Tensor logits = layers::dense(hidden, head.logits_dimension());
//   return head.create_estimator_spec(features, mode, logits, labels, {.optimizer = Adagrad()});
// models/head.h has the usual heads, and this file the classes to derive another from.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "reckon/base/errors.h"
#include "reckon/columns/feature_column.h"
#include "reckon/estimator/model_fn.h"
#include "reckon/nn/losses.h"
#include "reckon/nn/optimizer.h"

namespace reckon {

struct CreateEstimatorSpecOptions {
  /// Training needs either this or `train_op_fn`. It counts in the global step.
  std::optional<Optimizer> optimizer = std::nullopt;
  std::optional<Variables> trainable_variables = std::nullopt;  ///< For `optimizer`. Unset: all.
  std::function<Tensor(const Tensor& loss)> train_op_fn;
  std::optional<Tensors> update_ops = std::nullopt;  ///< To run in each step. Unset: the collection kUpdateOps.
  Tensors regularization_losses;  ///< Scalars to add to the loss. Their sum is the metric "regularization_loss".
};

/// It never changes and holds no variables. Its calls throw InvalidArgument for logits or labels that do not fit.
class Head {
 public:
  using Metrics = std::map<std::string, Metric>;

  virtual ~Head() = default;

  /// The size that the last axis of the logits must have.
  [[nodiscard]] int64_t logits_dimension() const { return logits_dimension_; }
  /// May be empty, except in a MultiHead.
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] virtual Nest predictions(const Nest& logits) const = 0;
  /// A scalar. `features` are for the weights.
  [[nodiscard]] virtual Tensor loss(const Nest& labels, const Nest& logits, const Nest& features) const = 0;
  [[nodiscard]] Tensor loss(const Nest& labels, const Nest& logits) const { return loss(labels, logits, {}); }
  /// By their keys, as `metric_key` gives them. By default there are none.
  [[nodiscard]] virtual Metrics metrics(const Nest& labels, const Nest& logits, const Nest& features) const;
  /// The signatures of an export, from the result of `predictions`. By default "predict" and the default one give that.
  [[nodiscard]] virtual ExportOutputs export_outputs(const Nest& predictions) const;

  /// Puts those four together, as `mode` needs.
  [[nodiscard]] EstimatorSpec create_estimator_spec(const Nest& features, Mode mode, const Nest& logits,
                                                    const Nest& labels = {},
                                                    const CreateEstimatorSpecOptions& options = {}) const;

 protected:
  explicit Head(int64_t logits_dimension, std::string name = "");

  /// "METRIC/NAME" if the head has a name.
  [[nodiscard]] std::string metric_key(const std::string& metric) const;
  /// As float32. Throws InvalidArgument unless they are floats of shape [batch, ..., logits_dimension].
  [[nodiscard]] Tensor checked_logits(const Nest& logits) const;

 private:
  int64_t logits_dimension_;
  std::string name_;
};

/// A copy of a head of any class, for those who keep one.
class AnyHead {
 public:
  template <std::derived_from<Head> H>
  AnyHead(H head) : head_(std::make_shared<const H>(std::move(head))) {}
  template <std::derived_from<Head> H>
  AnyHead(std::shared_ptr<H> head) : head_(std::move(head)) {
    if (!head_) throw InvalidArgument("The pointer to a head is null.");
  }

  const Head& operator*() const { return *head_; }
  const Head* operator->() const { return head_.get(); }

 private:
  std::shared_ptr<const Head> head_;
};

/// Nothing, the key of a numeric feature, or a numeric column: the weight of each example in the loss and the metrics.
using WeightColumn = std::variant<std::monostate, std::string, FeatureColumn>;

/// Gives a loss for each example, neither weighted nor reduced, from a matrix of checked labels and one of logits.
using HeadLossFn = std::function<Tensor(const Tensor& labels, const Tensor& logits)>;

/// A head whose loss is a weighted reduction of the examples' losses, and whose metrics include their weighted mean,
/// "average_loss". With logits of rank 3 or more, as for each word of a text, each position is an example.
class WeightedHead : public Head {
 public:
  using Head::loss;
  [[nodiscard]] Tensor loss(const Nest& labels, const Nest& logits, const Nest& features) const final;
  [[nodiscard]] Metrics metrics(const Nest& labels, const Nest& logits, const Nest& features) const final;

  [[nodiscard]] Reduction loss_reduction() const { return settings_.loss_reduction; }

 protected:
  struct Settings {
    WeightColumn weight_column;
    Reduction loss_reduction = Reduction::kSumOverBatchSize;
    HeadLossFn loss_fn;  ///< Takes the place of `example_losses`.
    std::string name;
  };

  /// A batch, with a row for each example.
  struct Examples {
    Tensor labels;  ///< From `prepare_labels`.
    Tensor logits;
    Tensor weights;  ///< Not defined without a weight column.
  };

  WeightedHead(int64_t logits_dimension, Settings settings);

  /// Labels as [batch, width]. Throws InvalidArgument if they have another number of values per example.
  [[nodiscard]] static Tensor as_columns(const Tensor& labels, int64_t width);

 private:
  /// Checks the labels, and gives them as a matrix. By default it is float32 [batch, logits_dimension].
  [[nodiscard]] virtual Tensor prepare_labels(const Nest& labels) const;
  /// One for each example, or one for each logit.
  [[nodiscard]] virtual Tensor example_losses(const Tensor& labels, const Tensor& logits) const = 0;
  /// The others, by plain names such as "accuracy". By default there are none.
  [[nodiscard]] virtual Metrics example_metrics(const Examples& examples) const;

  [[nodiscard]] Examples examples(const Nest& labels, const Nest& logits, const Nest& features) const;
  [[nodiscard]] Tensor unreduced_losses(const Examples& examples) const;

  Settings settings_;
};

}  // namespace reckon
