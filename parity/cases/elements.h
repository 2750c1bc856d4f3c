#pragma once

#include "harness.h"
#include "reckon/data/dataset.h"

namespace reckon::parity {

/// A case that gives the static shapes of a dataset's tensors, and then all its elements.
inline Case reading(std::string name, Tensors inputs, Dataset (*make)(In)) {
  const auto read = [make](In x) {
    const Dataset dataset = make(x);
    std::vector<Nest> results;
    for (const Tensor& spec : dataset.element_spec().flatten()) {
      results.emplace_back(longs({spec.shape().dims().begin(), spec.shape().dims().end()}));
    }
    for (const Nest& element : dataset) results.push_back(element);
    return Nest::tuple(results);
  };
  return {std::move(name), std::move(inputs), read, Ways::kEagerOnly, /*differentiate=*/false};
}

}  // namespace reckon::parity
