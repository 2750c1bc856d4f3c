#include "reckon/nn/summary.h"

#include "nn/summary_collections.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon::summary {

void scalar(std::string_view name, const Tensor& value) {
  add_to_collection(kScalarSummaries, identity(reshape(cast(value, DType::kFloat32), {}), name));
}

void histogram(std::string_view name, const Tensor& values) {
  add_to_collection(kHistogramSummaries, identity(cast(values, DType::kFloat32), name));
}

}  // namespace reckon::summary
