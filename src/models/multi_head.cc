#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "reckon/graph/graph.h"
#include "reckon/models/head.h"
#include "reckon/nn/summary.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/saved_model/signature.h"

namespace reckon {
namespace {

int64_t total_dimension(const std::vector<AnyHead>& heads) {
  if (heads.empty()) fail("A MultiHead needs at least one head.");
  int64_t total = 0;
  for (const AnyHead& head : heads) total += head->logits_dimension();
  return total;
}

std::string joined_name(const std::vector<AnyHead>& heads) {
  std::vector<std::string> names;
  for (const AnyHead& head : heads) {
    if (head->name().empty()) fail("Head {} of a MultiHead has no name. Give each one.", names.size() + 1);
    if (std::ranges::find(names, head->name()) != names.end()) {
      fail("A MultiHead has two heads named {}. Give each a name of its own.", quote(head->name()));
    }
    names.push_back(head->name());
  }
  return fmt::format("{}", fmt::join(names, "_"));
}

const Nest& part_for(const Head& head, const Nest& parts, std::string_view what) {
  if (parts.kind() != Nest::Kind::kMap) {
    fail("A MultiHead needs its {} as a map by the heads' names, such as {}.", what, quote(head.name()));
  }
  if (!parts.contains(head.name())) {
    fail("There are no {} for the head {}. {}", what, quote(head.name()), suggest(head.name(), parts.keys()));
  }
  return parts.at(head.name());
}

// The head's share of a MultiHead's predictions, under its own keys.
Nest predictions_of(const Head& head, const Nest& all) {
  if (all.contains(head.name())) return all.at(head.name());
  const std::string prefix = head.name() + "/";
  Nest own;
  for (const std::string& key : all.keys()) {
    if (key.starts_with(prefix)) own.set(key.substr(prefix.size()), all.at(key));
  }
  return own;
}

}  // namespace

MultiHead::MultiHead(std::vector<AnyHead> heads, const MultiHeadOptions& options)
    : Head(total_dimension(heads), joined_name(heads)), heads_(std::move(heads)), weights_(options.head_weights) {
  if (!weights_.empty() && weights_.size() != heads_.size()) {
    fail("A MultiHead has {} heads and {} head_weights. Give one for each.", heads_.size(), weights_.size());
  }
  for (const double weight : weights_) {
    if (!std::isfinite(weight)) fail("One of head_weights is {}; they must be finite.", weight);
  }
}

Nest MultiHead::predictions(const Nest& logits) const {
  const Nest outputs = split(logits);
  Nest result;
  for (const AnyHead& head : heads_) {
    const Nest own = head->predictions(part_for(*head, outputs, "logits"));
    if (own.kind() != Nest::Kind::kMap) result.set(head->name(), own);
    for (const std::string& key : own.keys()) result.set(head->name() + "/" + key, own.at(key));
  }
  return result;
}

ExportOutputs MultiHead::export_outputs(const Nest& predictions) const {
  ExportOutputs outputs{{"predict", PredictOutput{predictions}}};
  for (const AnyHead& head : heads_) {
    const ExportOutputs own = head->export_outputs(predictions_of(*head, predictions));
    for (const auto& [key, output] : own) {
      outputs.emplace(key == kDefaultSignatureKey ? head->name() : head->name() + "/" + key, output);
      if (key == kDefaultSignatureKey || own.size() == 1) outputs.emplace(kDefaultSignatureKey, output);
    }
  }
  return outputs;
}

Tensor MultiHead::loss(const Nest& labels, const Nest& logits, const Nest& features) const {
  const Nest outputs = split(logits);
  Tensors terms;
  for (const AnyHead& head : heads_) {
    const Tensor own = head->loss(part_for(*head, labels, "labels"), part_for(*head, outputs, "logits"), features);
    if (!executing_eagerly()) summary::scalar("loss/" + head->name(), own);
    terms.push_back(weights_.empty() ? own : own * weights_[terms.size()]);
  }
  return add_n(terms);
}

Head::Metrics MultiHead::metrics(const Nest& labels, const Nest& logits, const Nest& features) const {
  const Nest outputs = split(logits);
  Metrics result;
  for (const AnyHead& head : heads_) {
    const Nest &own_labels = part_for(*head, labels, "labels"), &own_logits = part_for(*head, outputs, "logits");
    Metrics own = head->metrics(own_labels, own_logits, features);
    own["loss/" + head->name()] = metrics::mean(head->loss(own_labels, own_logits, features));
    result.merge(own);
    if (!own.empty()) {
      fail("Two heads have a metric {}. A head should make its keys with metric_key().", quote(own.begin()->first));
    }
  }
  return result;
}

Nest MultiHead::split(const Nest& logits) const {
  if (logits.kind() != Nest::Kind::kTensor) return logits;
  const Tensor all = checked_logits(logits);
  Nest parts;
  int64_t first = 0;
  for (const AnyHead& head : heads_) {
    parts.set(head->name(), slice(all, -1, first, head->logits_dimension()));
    first += head->logits_dimension();
  }
  return parts;
}

}  // namespace reckon
