// DeepFM and DCN-v2: ready-made models that learn which pairs of features matter, where Wide & Deep has to be given
// crossed columns. They are made and used as those of models.h are. docs/recommenders.md has the whole story.
//
//   DeepFMClassifier clicks({.hidden_units = {64, 32}, .feature_columns = {user, item, price}}, {}, {"models/clicks"});
//
// Any columns will do. A categorical one gets an embedding, unless one of the others is made of it. An embedding
// without an initializer of its own starts near zero, since products of random rows would drown the signal.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reckon/models/network.h"

namespace reckon {

/// Adagrad with an accumulator that starts near zero. One id's share of a batch's mean gradient is so small that from
/// the usual 0.1 its row would hardly move.
AdagradOptions recommender_adagrad_options();

/// The sum of a weight for each category and number, a factorization machine over all pairs of columns, and a network
/// on the same embeddings (Guo et al., 2017). Embeddings of unequal sizes meet in the dimensions that both have.
struct DeepFMOptions {
  std::vector<int64_t> hidden_units;
  FeatureColumns feature_columns;  ///< An indicator or bucketized column counts as its categories, and is embedded.
  Optimizer optimizer = Adagrad(recommender_adagrad_options());
  Activation activation_fn = relu;  ///< Unset: none.
  double dropout = 0;               ///< The share of each hidden layer's outputs that a training step drops.
  bool batch_norm = false;          ///< After each hidden layer's activation and dropout.
  /// Of the embeddings that the model adds. Unset: that of the widest among the columns, or else 8.
  std::optional<int64_t> embedding_dimension = std::nullopt;
  /// Scales each number by the mean and deviation of the training rows so far, and clips it at 8 deviations. Products
  /// of raw numbers soon overflow.
  bool standardize = true;
};

enum class DCNStructure {
  kParallel,  ///< The hidden layers take the input, and the logits come from their result and the cross layers'.
  kStacked,   ///< The hidden layers take the result of the cross layers.
};

/// Cross layers, x ← input ⊙ (x · kernel + bias) + x, and a network (Wang et al., 2021).
struct DCNOptions {
  /// These eight are as in DeepFMOptions, but indicator and bucketized columns stay one-hot.
  std::vector<int64_t> hidden_units;
  FeatureColumns feature_columns;
  Optimizer optimizer = Adagrad(recommender_adagrad_options());
  Activation activation_fn = relu;
  double dropout = 0;
  bool batch_norm = false;
  std::optional<int64_t> embedding_dimension = std::nullopt;
  bool standardize = true;

  int64_t cross_layers = 2;  ///< N of them make products of up to N + 1 inputs. From 1 to 64.
  /// The rank of each kernel, which is then two thin matrices. Unset: full, for an input of up to 8,192 values.
  std::optional<int64_t> projection_dim = std::nullopt;
  DCNStructure structure = DCNStructure::kParallel;
};

/// For a model function of your own, as in network.h.
Network build_network(const Nest& features, Mode mode, int64_t units, const DeepFMOptions& options);
Network build_network(const Nest& features, Mode mode, int64_t units, const DCNOptions& options);

struct DeepFMEstimator : Estimator {
  DeepFMEstimator(const AnyHead& head, const DeepFMOptions& model, const EstimatorOptions& options = {});
};

struct DeepFMClassifier : DeepFMEstimator {
  explicit DeepFMClassifier(const DeepFMOptions& model, const ClassifierOptions& head = {},
                            const EstimatorOptions& options = {})
      : DeepFMEstimator(make_head(head), model, options) {}
};

struct DeepFMRegressor : DeepFMEstimator {
  explicit DeepFMRegressor(const DeepFMOptions& model, const RegressorOptions& head = {},
                           const EstimatorOptions& options = {})
      : DeepFMEstimator(make_head(head), model, options) {}
};

struct DCNEstimator : Estimator {
  DCNEstimator(const AnyHead& head, const DCNOptions& model, const EstimatorOptions& options = {});
};

struct DCNClassifier : DCNEstimator {
  explicit DCNClassifier(const DCNOptions& model, const ClassifierOptions& head = {},
                         const EstimatorOptions& options = {})
      : DCNEstimator(make_head(head), model, options) {}
};

struct DCNRegressor : DCNEstimator {
  explicit DCNRegressor(const DCNOptions& model, const RegressorOptions& head = {},
                        const EstimatorOptions& options = {})
      : DCNEstimator(make_head(head), model, options) {}
};

}  // namespace reckon
