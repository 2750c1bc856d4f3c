#include "base/messages.h"
#include "models/head.h"
#include "nn/alignment.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

class RegressionHead : public Head {
 public:
  explicit RegressionHead(const RegressorOptions& options)
      : Head(options.label_dimension, options.weight_column, options.loss_reduction) {}

 private:
  [[nodiscard]] Nest predictions(const Tensor& logits) const override { return {{"predictions", logits}}; }

  [[nodiscard]] Tensor prepare_labels(const Tensor& labels) const override {
    if (labels.dtype() == DType::kString) {
      fail("The labels are strings, and a regressor needs numbers. Use a classifier.");
    }
    return cast(as_columns(labels, logits_dimension()), DType::kFloat32);
  }

  [[nodiscard]] Tensor losses(const Tensor& labels, const Tensor& logits) const override {
    return square(logits - align_labels(labels, logits));
  }

  [[nodiscard]] Metrics metrics(const Tensor& labels, const Nest& predictions, const Tensor& weights) const override {
    return {{"label/mean", metrics::mean(labels, {weights})},
            {"prediction/mean", metrics::mean(predictions.at("predictions"), {weights})}};
  }
};

}  // namespace

std::shared_ptr<const Head> make_head(const RegressorOptions& options) {
  if (options.label_dimension < 1) fail("label_dimension is {}; it must be at least 1.", options.label_dimension);
  return std::make_shared<RegressionHead>(options);
}

}  // namespace reckon
