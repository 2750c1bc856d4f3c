#include "models/class_set.h"

#include <numeric>

#include "base/fingerprint.h"
#include "base/messages.h"
#include "ops/ids.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon {
namespace {

constexpr int64_t kMostClasses = 1 << 24;

}  // namespace

Tensor for_each_row(const Tensor& per_class, const Tensor& logits) {
  return broadcast_to(per_class, {dimension(logits, 0), per_class.shape()[0]});
}

ClassSet::ClassSet(int64_t count, const std::vector<std::string>& label_vocabulary) : count_(count) {
  if (!label_vocabulary.empty() && std::ssize(label_vocabulary) != count) {
    fail("n_classes is {}, and label_vocabulary has {} classes. Make them agree.", count, label_vocabulary.size());
  }
  if (count < 2 || count > kMostClasses) fail("A classifier needs from 2 to {} classes, not {}.", kMostClasses, count);
  if (!label_vocabulary.empty()) vocabulary_ = std::make_shared<Vocabulary>(label_vocabulary, "label_vocabulary");
}

Tensor ClassSet::ids(const Tensor& labels, bool soft) const {
  const bool is_text = labels.dtype() == DType::kString;
  if (is_text && !vocabulary_) fail("The labels are strings. List the classes in label_vocabulary.");
  if (!is_text && vocabulary_) {
    fail("With label_vocabulary the labels must be strings, not {}. Leave it out for class ids.", labels.dtype());
  }
  if (is_text) {
    const std::string error =
        fmt::format("is not one of {}. Mend it, or add it to label_vocabulary.", list_names(vocabulary_->terms()));
    return lookup_ids(labels, vocabulary_, {.error = error});
  }
  return check_range(
      labels.dtype() == DType::kBool ? cast(labels, DType::kInt64) : labels,
      {0, static_cast<double>(count_ - 1), !soft}, "The label",
      fmt::format("is not a class id from 0 to {}. Raise n_classes, or set label_vocabulary if the labels are not ids.",
                  count_ - 1));
}

Tensor ClassSet::names() const {
  std::vector<std::string> names = vocabulary_ ? vocabulary_->terms() : std::vector<std::string>();
  for (int64_t id = std::ssize(names); id < count_; ++id) names.push_back(std::to_string(id));
  return constant(names);
}

Nest ClassSet::predictions(const Tensor& class_logits) const {
  std::vector<int32_t> all_ids(count_);
  std::iota(all_ids.begin(), all_ids.end(), 0);
  const Tensor all_names = names(), winners = expand_dims(argmax(class_logits, -1), -1);
  return {{"probabilities", softmax(class_logits)},
          {"class_ids", winners},
          {"classes", gather(all_names, winners)},
          {"all_class_ids", for_each_row(constant(all_ids), class_logits)},
          {"all_classes", for_each_row(all_names, class_logits)}};
}

int64_t ClassSet::find(const std::variant<int64_t, std::string>& id_or_name) const {
  if (const auto* id = std::get_if<int64_t>(&id_or_name)) {
    if (*id >= 0 && *id < count_) return *id;
    fail("classes_for_class_based_metrics has {}, which is not a class id from 0 to {}.", *id, count_ - 1);
  }
  const auto& name = std::get<std::string>(id_or_name);
  if (!vocabulary_) fail("classes_for_class_based_metrics has {}, and a name needs a label_vocabulary.", quote(name));
  if (const int64_t id = vocabulary_->find(name, fingerprint64(name)); id >= 0) return id;
  fail("classes_for_class_based_metrics has {}, which is not in label_vocabulary. {}", quote(name),
       suggest(name, vocabulary_->terms()));
}

std::string ClassSet::key(int64_t id) const {
  return vocabulary_ ? vocabulary_->terms()[id] : fmt::format("class{}", id);
}

}  // namespace reckon
