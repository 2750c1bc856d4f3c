#include "estimator/export.h"

#include <algorithm>

#include "base/files.h"
#include "base/fingerprint.h"
#include "estimator/estimator_state.h"
#include "saved_model/folder.h"
#include "saved_model/own_graph.h"

namespace reckon {
namespace {

// The model on one receiver. Only the first receiver has no name.
class ServingGraph {
 public:
  ServingGraph(const EstimatorState& state, const ServingInputReceiverFn& receiver_fn, const std::string& name,
               const std::string& checkpoint_path)
      : model_([&] { return receive(receiver_fn); }, state.model_fn, Mode::kPredict, state.options(), {},
               /*is_new_model=*/false, checkpoint_path) {
    ExportOutputs outputs = complete_outputs(model_.spec.export_outputs, model_.spec.predictions);
    const std::string prefix = name.empty() ? "" : name + ":";
    if (!name.empty()) {
      std::erase_if(outputs, [](const auto& entry) { return !std::holds_alternative<PredictOutput>(entry.second); });
    }
    signatures_ = make_signatures(receiver_.receiver_tensors, outputs, prefix);
    for (const auto& [key, tensors] : receiver_.receiver_tensors_alternatives) {
      signatures_.merge(make_signatures(tensors, outputs, prefix + key + ":"));
    }
    if (signatures_.empty()) {
      fail(
          "The export would have no signature{}: classification and regression need a receiver of serialized Examples. "
          "Use a parsing receiver, or add a PredictOutput to the export_outputs.",
          name.empty() ? "" : " for " + quote(name));
    }
  }

  [[nodiscard]] const ModelGraph& model() const { return model_; }
  [[nodiscard]] const Signatures& signatures() const { return signatures_; }

 private:
  Nest receive(const ServingInputReceiverFn& receiver_fn) {
    if (!receiver_fn) fail("The serving input receiver function is not set.");
    receiver_ = receiver_fn();
    if (receiver_.features.flatten().empty() || receiver_.receiver_tensors.flatten().empty()) {
      fail("A ServingInputReceiver needs both features and receiver_tensors. For raw features they are the same.");
    }
    return Nest::tuple({receiver_.features, Nest()});
  }

  ServingInputReceiver receiver_;
  ModelGraph model_;
  Signatures signatures_;
};

void for_each_graph(const EstimatorState& state, const ServingInputReceiverFn& receiver_fn,
                    const ExportOptions& options, const std::string& checkpoint_path,
                    FunctionRef<void(const ServingGraph&)> use) {
  if (options.other_receivers.contains("")) fail("Each of the other_receivers needs a name.");
  use(ServingGraph(state, receiver_fn, "", checkpoint_path));
  for (const auto& [name, other] : options.other_receivers) {
    use(ServingGraph(state, other, name, checkpoint_path));
  }
}

ExportWriter writer_with_extras(const ExportOptions& options) {
  ExportWriter writer;
  for (const auto& [name, source] : options.assets_extra) {
    writer.add_extra(name, read_file(source), /*is_checked=*/false);
  }
  for (const auto& [name, contents] : options.assets_extra_contents) {
    writer.add_extra(name, contents, /*is_checked=*/true);
  }
  return writer;
}

}  // namespace

void check_export(const Estimator& estimator, const ServingInputReceiverFn& receiver_fn, const ExportOptions& options) {
  std::ignore = writer_with_extras(options);
  for_each_graph(estimator.state(), receiver_fn, options, options.checkpoint_path, [](const ServingGraph&) {});
}

PreparedExport prepare_export(const Estimator& estimator, const ServingInputReceiverFn& receiver_fn,
                              const ExportOptions& options) {
  EstimatorState& state = estimator.state();
  const Weights weights = state.hold(options.checkpoint_path);  // Before all other errors.
  ExportWriter writer = writer_with_extras(options);
  uint64_t fingerprint = writer.fingerprint_of_extras();
  for_each_graph(state, receiver_fn, options, weights->prefix(), [&](const ServingGraph& graph) {
    fingerprint = fingerprint_cat64(fingerprint, fingerprint_of(graph.signatures()));
    Session session(graph.model().graph, {estimator.config().tf_random_seed});
    state.restore(graph.model(), session, weights);
    writer.add(graph.signatures(), session);
  });
  return {std::move(writer), fingerprint};
}

std::string PreparedExport::add_to(const std::string& base) const {
  return add_version(base, [&](const std::string& folder) { writer.write(folder); });
}

std::string Estimator::export_saved_model(const std::string& export_dir_base,
                                          const ServingInputReceiverFn& serving_input_receiver_fn,
                                          const ExportOptions& options) const {
  return prepare_export(*this, serving_input_receiver_fn, options).add_to(export_dir_base);
}

}  // namespace reckon
