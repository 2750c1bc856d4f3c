#include "saved_model/loaded_export.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/files.h"
#include "graph/traversal.h"
#include "ops/keyed/ops.h"
#include "ops/variable_resource.h"
#include "runtime/passes/passes.h"
#include "runtime/plan.h"
#include "saved_model/folder.h"
#include "saved_model/own_graph.h"

namespace reckon {
namespace {

OwnGraph read_export(const std::string& folder) {
  if (path_exists(join_path(folder, kOwnGraphFile))) return read_own_graph(folder);
  if (!is_export(folder)) fail<NotFound>("{} is not an export: it has no {}.", folder, kTfGraphFile);
  fail<Unimplemented>(
      "{} has no {}, so TensorFlow wrote it, or it was not copied whole. Reckon cannot run TensorFlow's graphs, but it "
      "reads their checkpoints. Export again from the model folder that this one came from: `reckon export MODEL_DIR "
      "--job JOB.yaml --to BASE`, with a job that describes the model, or in C++ export_saved_model of an Estimator "
      "with that model_dir.",
      folder, kOwnGraphFile);
}

FeatureTypes parsed_features(const Signature& signature) {
  FeatureTypes features;
  for (const NodePtr& node : ancestors(tensors_of(signature.outputs))) {
    if (node->op->name != std::string_view("ParseExample")) continue;
    const auto& keys = node->attrs.get<Value>("keys");
    for (int64_t i = 0; i < keys.size(); ++i) features.emplace(keys.string(i), node->dtype(i + 1));
  }
  return features;
}

// One signature: its optimized program, and a plan for each thread that has run it at the same time as others.
class Callable {
 public:
  explicit Callable(const Signature& signature)
      : program_(tensors_of(signature.outputs), tensors_of(signature.inputs)), store_(fresh_seed()) {
    // The weights never change, so what depends on them alone is computed once.
    program_.rewrite([](const NodePtr& node) -> std::optional<Tensors> {
      if (node->is(keyed::kGather)) keyed::prepare_index(*node);
      if (!node->is(kReadVariable) || !node->control_inputs.empty()) return std::nullopt;
      return outputs_of(run_now(*node));
    });
    optimize(program_, {.work_ahead = false});
  }

  void run(const Values& inputs, Values& outputs) {
    std::unique_ptr<Plan> plan = take_plan();
    const auto give_back = [&] {
      const std::lock_guard lock(mutex_);
      idle_.push_back(std::move(plan));
    };
    try {
      plan->run(inputs, outputs, runs_.fetch_add(1, std::memory_order_relaxed));
    } catch (const InvalidArgument&) {
      give_back();
      throw;
    }
    give_back();
  }

 private:
  std::unique_ptr<Plan> take_plan() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Plan>(program_, store_);
    std::unique_ptr<Plan> plan = std::move(idle_.back());
    idle_.pop_back();
    return plan;
  }

  Program program_;
  std::atomic<uint64_t> runs_ = 0;
  std::mutex mutex_;
  ResourceStore store_;  // Guarded by mutex_, like idle_.
  std::vector<std::unique_ptr<Plan>> idle_;
};

void check_inputs(const SignatureDef& signature, const Values& inputs) {
  if (inputs.size() != signature.inputs.size()) {
    fail("The signature takes {} inputs, not {}.", signature.inputs.size(), inputs.size());
  }
  for (auto value = inputs.begin(); const auto& [name, info] : signature.inputs) {
    if (value->dtype() != info.dtype || !value->shape().is_compatible_with(info.shape)) {
      const bool lacks_batch = info.shape.rank() > 0 && value->shape().is_compatible_with(info.shape.slice(1));
      fail("The input {} must be {} {}, not {} {}.{}", quote(name), info.dtype, info.shape, value->dtype(),
           value->shape(), lacks_batch ? " The first axis is the batch, even of one example." : "");
    }
    ++value;
  }
}

// The model meets inputs of differing lengths far from where they came in, under names that the caller does not know.
std::string hint_at_rows(const SignatureDef& signature, const Values& inputs) {
  std::optional<std::pair<std::string_view, int64_t>> first;
  for (auto value = inputs.begin(); const auto& [name, info] : signature.inputs) {
    const Shape& shape = (value++)->shape();
    if (shape.rank() == 0 || name.ends_with(".values")) continue;
    const int64_t rows = shape[0] - (name.ends_with(".row_splits") ? 1 : 0);
    if (!first) first = {name, rows};
    if (rows == first->second) continue;
    return fmt::format("The input {} has {} rows, and {} has {}. ", quote(first->first), first->second, quote(name),
                       rows);
  }
  return "";
}

}  // namespace

class LoadedExport::Impl {
 public:
  explicit Impl(std::string path) : folder(std::move(path)), graph(read_export(folder)) {
    for (const auto& [key, signature] : graph.signatures) {
      callables.try_emplace(key, signature);
      if (is_private_signature(key)) continue;
      listed.emplace(key, graph.defs.at(key));
      features.emplace(key, parsed_features(signature));
    }
  }

  std::string folder;
  OwnGraph graph;
  SignatureDefs listed;
  std::map<std::string, Callable, std::less<>> callables;
  std::map<std::string, FeatureTypes> features;
};

LoadedExport::LoadedExport(std::string folder) : impl_(std::make_unique<Impl>(std::move(folder))) {}

LoadedExport::~LoadedExport() = default;

const std::string& LoadedExport::folder() const { return impl_->folder; }

const SignatureDefs& LoadedExport::signatures() const { return impl_->listed; }

const std::map<std::string, Value>& LoadedExport::variables() const { return impl_->graph.variables; }

const SignatureDefs::value_type& LoadedExport::signature(std::string_view key) const {
  for (const auto& entry : signatures()) {
    if (entry.first == key) return entry;
  }
  fail("The export has no signature {}. {}", quote(key), suggest(key, keys_of(signatures())));
}

const SignatureDef& LoadedExport::any_signature(std::string_view key) const {
  if (!is_private_signature(key)) return signature(key).second;
  const auto found = impl_->graph.defs.find(std::string(key));
  return found != impl_->graph.defs.end() ? found->second : signature(key).second;
}

const SignatureDefs::value_type& LoadedExport::signature_for(const std::vector<std::string>& input_names) const {
  const auto merit = [&](const SignatureDefs::value_type& entry) {
    const auto& [key, signature] = entry;
    const size_t shared =
        std::ranges::count_if(input_names, [&](const std::string& name) { return entry.second.inputs.contains(name); });
    const bool fits = shared == input_names.size() && shared == signature.inputs.size();
    return std::tuple(fits, shared, key == kDefaultSignatureKey, signature.method_name == kPredictMethod,
                      key.ends_with(kDefaultSignatureKey));
  };
  return *std::ranges::max_element(signatures(), {}, merit);
}

const FeatureTypes& LoadedExport::example_features(std::string_view key) const {
  return impl_->features.at(signature(key).first);
}

void LoadedExport::run(std::string_view key, const Values& inputs, Values& outputs) const {
  const SignatureDef& def = any_signature(key);
  check_inputs(def, inputs);
  try {
    impl_->callables.find(key)->second.run(inputs, outputs);
  } catch (const InvalidArgument& error) {
    fail("{}{}", hint_at_rows(def, inputs), error.what());
  }
}

}  // namespace reckon
