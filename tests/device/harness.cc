#include "device/harness.h"

#include <cmath>
#include <sstream>

namespace reckon {

INSTANTIATE_TEST_SUITE_P(Devices, OnDevice, kKindsOfDevice, name_of_kind);

EstimatorOptions OnDevice::estimating_on(const Device& device) {
  return {scratch_.path(std::to_string(folders_++)),
          {.tf_random_seed = 1, .device = device, .session_config = {.log_device_placement = true}}};
}

testing::AssertionResult OnDevice::agrees_with_cpu(const std::function<Nest()>& build, int steps) const {
  const auto run_on = [&](const Device& where) {
    const Graph graph;
    const Graph::Scope building(graph);
    const Nest fetches = build();
    Session session(graph, options_for(where));
    session.initialize_variables();
    for (int step = 1; step < steps; ++step) session.run(fetches);
    Tensors results = session.run(fetches).flatten();
    for (const Variable& variable : all_variables()) results.push_back(session.get_value(variable));
    return results;
  };
  const Tensors expected = run_on(Device()), actual = run_on(device());
  for (size_t i = 0; i < expected.size(); ++i) {
    if (auto result = alike(actual[i], expected[i]); !result) return result << ", in result " << i;
  }
  return testing::AssertionSuccess();
}

// The lines are like "dense/MatMul (FusedMatMul): gpu:0".
std::set<std::string> OnDevice::ops_on(const Device& device) const {
  std::set<std::string> ops;
  const std::string ending = "): " + format_as(device);
  std::istringstream lines(log_.text());
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with(ending)) continue;
    line.resize(line.size() - ending.size());
    ops.insert(line.substr(line.rfind('(') + 1));
  }
  return ops;
}

testing::AssertionResult alike(const Tensor& actual, const Tensor& expected, double tolerance) {
  const auto differ = [&] { return testing::AssertionFailure() << actual << " is not " << expected; };
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape()) return differ();
  if (expected.dtype() == DType::kVoid) return testing::AssertionSuccess();
  if (expected.dtype() == DType::kString) {
    return strings(actual) == strings(expected) ? testing::AssertionSuccess() : differ();
  }
  if (!is_floating(expected.dtype())) return ints(actual) == ints(expected) ? testing::AssertionSuccess() : differ();
  const std::vector<double> ours = actual.to_vector<double>(), theirs = expected.to_vector<double>();
  for (size_t i = 0; i < ours.size(); ++i) {
    const double x = ours[i], y = theirs[i];
    if (std::isfinite(y) ? std::abs(x - y) <= tolerance * (1 + std::abs(y))
                         : x == y || (std::isnan(x) && std::isnan(y))) {
      continue;
    }
    return testing::AssertionFailure() << "element " << i << " is " << x << ", not " << y;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult alike(const Estimator& actual, const Estimator& expected, double tolerance) {
  for (const std::string& name : expected.get_variable_names()) {
    auto result = alike(actual.get_variable_value(name), expected.get_variable_value(name), tolerance);
    if (!result) return result << ", in " << name;
  }
  return testing::AssertionSuccess();
}

Tensor resident(const Shape& shape, uint64_t seed, DType dtype, double low) {
  return placeholder_with_default(Variable(seeded(shape, seed, dtype, low, 2)), shape.with(0, Shape::kUnknown));
}

}  // namespace reckon
