#include <numeric>

#include "base/messages.h"
#include "models/head.h"
#include "ops/ids.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

constexpr int64_t kMostClasses = 1 << 24;

class ClassificationHead : public Head {
 protected:
  ClassificationHead(const ClassifierOptions& options, int64_t classes, int64_t logits_dimension)
      : Head(logits_dimension, options.weight_column, options.loss_reduction), classes_(classes) {
    if (!options.label_vocabulary.empty()) {
      vocabulary_ = std::make_shared<Vocabulary>(options.label_vocabulary, "label_vocabulary");
    }
  }

  // From one logit for each class.
  [[nodiscard]] Nest class_predictions(const Tensor& class_logits) const {
    std::vector<int32_t> ids(classes_);
    std::iota(ids.begin(), ids.end(), 0);
    std::vector<std::string> names = vocabulary_ ? vocabulary_->terms() : std::vector<std::string>();
    for (int64_t id = std::ssize(names); id < classes_; ++id) names.push_back(std::to_string(id));
    const Tensor all_names = constant(names), winners = expand_dims(argmax(class_logits, 1), 1);
    return {{"probabilities", softmax(class_logits)},
            {"class_ids", winners},
            {"classes", gather(all_names, winners)},
            {"all_class_ids", broadcast_like(constant(ids), class_logits)},
            {"all_classes", broadcast_like(all_names, class_logits)}};
  }

  // As numbers of shape [batch, 1]. With `soft`, they may lie between two classes.
  [[nodiscard]] Tensor class_labels(const Tensor& labels, bool soft) const {
    const Tensor column = as_columns(labels, 1);
    const bool is_text = labels.dtype() == DType::kString;
    if (is_text && !vocabulary_) fail("The labels are strings. List the classes in label_vocabulary.");
    if (!is_text && vocabulary_) {
      fail("With label_vocabulary the labels must be strings, not {}. Leave it out for class ids.", labels.dtype());
    }
    if (is_text) {
      const std::string error =
          fmt::format("is not one of {}. Mend it, or add it to label_vocabulary.", list_names(vocabulary_->terms()));
      return lookup_ids(column, vocabulary_, {.error = error});
    }
    return check_range(
        labels.dtype() == DType::kBool ? cast(column, DType::kInt64) : column,
        {0, static_cast<double>(classes_ - 1), !soft}, "The label",
        fmt::format(
            "is not a class id from 0 to {}. Raise n_classes, or set label_vocabulary if the labels are not ids.",
            classes_ - 1));
  }

 private:
  int64_t classes_;
  std::shared_ptr<const Vocabulary> vocabulary_;
};

class BinaryHead : public ClassificationHead {
 public:
  explicit BinaryHead(const ClassifierOptions& options) : ClassificationHead(options, 2, 1) {}

 private:
  [[nodiscard]] Nest predictions(const Tensor& logits) const override {
    Nest result = class_predictions(concat({zeros_like(logits), logits}, 1));
    result.set("logits", logits);
    result.set("logistic", sigmoid(logits));
    return result;
  }

  [[nodiscard]] Tensor prepare_labels(const Tensor& labels) const override {
    return cast(class_labels(labels, /*soft=*/true), DType::kFloat32);
  }

  [[nodiscard]] Tensor losses(const Tensor& labels, const Tensor& logits) const override {
    return sigmoid_cross_entropy_with_logits(labels, logits);
  }

  [[nodiscard]] Metrics metrics(const Tensor& labels, const Nest& predictions, const Tensor& weights) const override {
    const Tensor &classes = predictions.at("class_ids"), &logistic = predictions.at("logistic");
    const Metric label_mean = metrics::mean(labels, {weights});
    return {{"accuracy", metrics::accuracy(labels, classes, {weights})},
            {"accuracy_baseline", {maximum(label_mean.value, 1 - label_mean.value), label_mean.update_op}},
            {"auc", metrics::auc(labels, logistic, {weights})},
            {"auc_precision_recall",
             metrics::auc(labels, logistic, {.weights = weights, .curve = metrics::Curve::kPrecisionRecall})},
            {"label/mean", label_mean},
            {"precision", metrics::precision(labels, classes, {weights})},
            {"prediction/mean", metrics::mean(logistic, {weights})},
            {"recall", metrics::recall(labels, classes, {weights})}};
  }
};

class MultiClassHead : public ClassificationHead {
 public:
  MultiClassHead(const ClassifierOptions& options, int64_t classes) : ClassificationHead(options, classes, classes) {}

 private:
  [[nodiscard]] Nest predictions(const Tensor& logits) const override {
    Nest result = class_predictions(logits);
    result.set("logits", logits);
    return result;
  }

  [[nodiscard]] Tensor prepare_labels(const Tensor& labels) const override {
    return reshape(cast(class_labels(labels, /*soft=*/false), DType::kInt64), {-1});
  }

  [[nodiscard]] Tensor losses(const Tensor& labels, const Tensor& logits) const override {
    return sparse_softmax_cross_entropy_with_logits(labels, logits);
  }

  [[nodiscard]] Metrics metrics(const Tensor& labels, const Nest& predictions, const Tensor& weights) const override {
    return {{"accuracy", metrics::accuracy(labels, predictions.at("class_ids"), {weights})}};
  }
};

}  // namespace

std::shared_ptr<const Head> make_head(const ClassifierOptions& options) {
  const int64_t listed = std::ssize(options.label_vocabulary);
  const int64_t classes = options.n_classes.value_or(listed > 0 ? listed : 2);
  if (listed > 0 && listed != classes) {
    fail("n_classes is {}, and label_vocabulary has {} classes. Leave n_classes out.", classes, listed);
  }
  if (classes < 2 || classes > kMostClasses) {
    fail("A classifier needs from 2 to {} classes, not {}.", kMostClasses, classes);
  }
  if (classes == 2) return std::make_shared<BinaryHead>(options);
  return std::make_shared<MultiClassHead>(options, classes);
}

}  // namespace reckon
