#include "estimator/replica.h"

#include <algorithm>

#include "autodiff/meeting_scope.h"
#include "data/read_ahead.h"
#include "graph/graph_state.h"
#include "graph/traversal.h"
#include "ops/batch_share.h"

namespace reckon {
namespace {

Nest join_predictions(const Nest& predictions, MeetingScope& scope) {
  if (predictions.kind() == Nest::Kind::kTensor) return scope.joined({predictions.tensor()})[0];
  Tensors joined;
  for (const Nest& item : predictions.items()) {
    std::ranges::copy(join_predictions(item, scope).flatten(), std::back_inserter(joined));
  }
  return predictions.items().empty() ? predictions : predictions.with_tensors(joined);
}

// Few inputs have a size in their shape, since the last batch may be short.
void check_input_for(const std::vector<Device>& devices, const Nest& batch) {
  if (devices.size() < 2) return;
  std::vector<int64_t> batch_sizes;
  for (const NodePtr& node : ancestors(batch.flatten())) {
    if (splits_batch(*node)) {
      fail("The batch is split among devices already. Use either replicate_model_fn or a MirroredStrategy, and once.");
    }
    const auto* input = node->is(kGetNext) ? dynamic_cast<const DatasetResource*>(node->resources[0].get()) : nullptr;
    if (input != nullptr) batch_sizes.push_back(input->batch_size());
  }
  if (batch_sizes.size() == 1 && batch_sizes[0] != Shape::kUnknown) expect_even_shares(batch_sizes[0], devices.size());
}

// One that is not is reported when the spec is checked.
bool is_of_this_graph(const Tensor& tensor) {
  return tensor.defined() && (tensor.has_value() || tensor.node()->graph_id == current_graph()->id);
}

}  // namespace

EstimatorSpec build_replica(const Nest& batch, FunctionRef<EstimatorSpec(const Nest&)> build,
                            const std::vector<Device>& devices) {
  check_input_for(devices, batch);
  const DeviceScope on_first(devices.empty() ? current_graph()->device : devices[0]);
  const BatchShare share = share_batch(batch, devices);
  MeetingScope scope(share.rows);
  EstimatorSpec spec = build(share.batch);
  if (is_of_this_graph(spec.loss) && is_floating(spec.loss.dtype())) spec.loss = scope.met(spec.loss);
  if (devices.size() > 1 && std::ranges::all_of(spec.predictions.flatten(), is_of_this_graph)) {
    spec.predictions = join_predictions(spec.predictions, scope);
  }
  return spec;
}

}  // namespace reckon
