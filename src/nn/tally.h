// Metrics whose running state is not a sum, and so cannot be kept by adding to a variable.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "reckon/nn/metrics.h"
#include "tensor/value.h"

namespace reckon {

class Tally {
 public:
  virtual ~Tally() = default;

  /// The three are float64, and of one shape.
  virtual void add(const Value& labels, const Value& predictions, const Value& weights) = 0;
  [[nodiscard]] virtual double value() = 0;
};

/// Each session has a tally of its own, which starts anew with the local variables. The `update_op` gives no value.
Metric tally_metric(std::string_view name, std::function<std::unique_ptr<Tally>()> make_tally, const Tensor& labels,
                    const Tensor& predictions, const Tensor& weights);

}  // namespace reckon
