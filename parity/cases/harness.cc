#include "harness.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <map>
#include <random>

#include "reckon/autodiff/tape.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"
#include "reckon/runtime/session.h"

namespace reckon::parity {
namespace {

std::map<std::string, Cases (*)()>& families() {
  static std::map<std::string, Cases (*)()> all;
  return all;
}

template <class Items, class Format>
std::string json_list(const Items& items, const Format& format) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + format(item);
  return "[" + text + "]";
}

// Each byte becomes the character of its number.
std::string json_string(const std::string& bytes) {
  std::string text = "\"";
  for (const unsigned char byte : bytes) {
    std::array<char, 8> escaped{};
    std::snprintf(escaped.data(), escaped.size(), "\\u%04x", byte);
    text += escaped.data();
  }
  return text + "\"";
}

std::string json_integer(int64_t number) { return std::to_string(number); }

// With Python's names for what JSON lacks.
std::string json_real(double number) {
  if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.17g", number);
  return digits.data();
}

std::string json_shape(const Shape& shape) { return shape.has_rank() ? json_list(shape.dims(), json_integer) : "null"; }

std::string json_tensor(const Tensor& tensor) {
  if (!tensor.defined() || tensor.dtype() == DType::kVoid) return "null";
  const std::string values = tensor.dtype() == DType::kString ? json_list(tensor.to_vector<std::string>(), json_string)
                             : is_floating(tensor.dtype())    ? json_list(tensor.to_vector<double>(), json_real)
                                                              : json_list(tensor.to_vector<int64_t>(), json_integer);
  return R"({"dtype":")" + std::string(format_as(tensor.dtype())) + R"(","shape":)" + json_shape(tensor.shape()) +
         R"(,"values":)" + values + "}";
}

void collect_keys(const Nest& nest, std::vector<std::string>& keys) {
  keys.insert(keys.end(), nest.keys().begin(), nest.keys().end());
  for (const Nest& item : nest.items()) collect_keys(item, keys);
}

std::string json_outcome(const Nest& outputs, const Tensors& values, const Tensors& slopes) {
  std::vector<std::string> keys;
  collect_keys(outputs, keys);
  return R"({"keys":)" + json_list(keys, json_string) + R"(,"outputs":)" + json_list(values, json_tensor) +
         R"(,"static_shapes":)" + json_list(outputs.flatten(), [](const Tensor& x) { return json_shape(x.shape()); }) +
         R"(,"gradients":)" + json_list(slopes, json_tensor) + "}";
}

// Element i of output k has the weight cos(i + k). Not defined without a float output.
Tensor weighted_sum(const Tensors& outputs, const Tensors& values) {
  Tensor sum;
  for (size_t k = 0; k < outputs.size(); ++k) {
    if (!is_floating(outputs[k].dtype())) continue;
    std::vector<double> weights(values[k].shape().num_elements());
    for (size_t i = 0; i < weights.size(); ++i) weights[i] = std::cos(static_cast<double>(i + k));
    const Tensor term = reduce_sum(cast(outputs[k], DType::kFloat64) * constant(weights, values[k].shape()));
    sum = sum.defined() ? sum + term : term;
  }
  return sum;
}

Tensors floats_among(Tensors tensors) {
  std::erase_if(tensors, [](const Tensor& x) { return !is_floating(x.dtype()); });
  return tensors;
}

std::string run_eagerly(const Case& c) {
  const Tensors sources = c.differentiate ? floats_among(c.inputs) : Tensors();
  GradientTape tape({.watch_accessed_variables = false});
  for (const Tensor& source : sources) tape.watch(source);
  const Nest outputs = c.body(c.inputs);
  const Tensors values = outputs.flatten();
  const Tensor sum = sources.empty() ? Tensor() : weighted_sum(values, values);
  return json_outcome(outputs, values, sum.defined() ? tape.gradient(sum, sources) : Tensors());
}

std::string run_in_graph(const Case& c, bool is_fed) {
  const Graph graph;
  const Graph::Scope building(graph);
  Tensors inputs = c.inputs;
  Feeds feeds;
  for (size_t i = 0; is_fed && i < inputs.size(); ++i) {
    const Shape& shape = c.inputs[i].shape();
    inputs[i] = placeholder(c.inputs[i].dtype(), shape.rank() == 0 ? shape : shape.with(0, Shape::kUnknown));
    feeds.emplace_back(inputs[i], c.inputs[i]);
  }
  const Nest outputs = c.body(inputs);
  Session session(graph, {.seed = 1});
  session.initialize_variables();
  const Tensors values = session.run(outputs, feeds).flatten();

  const Tensors sources = c.differentiate ? floats_among(inputs) : Tensors();
  const Tensor sum = sources.empty() ? Tensor() : weighted_sum(outputs.flatten(), values);
  Tensors slopes = sum.defined() ? gradients(sum, sources) : Tensors();
  for (Tensor& slope : slopes) {
    if (slope.defined()) slope = session.run(slope, feeds).tensor();
  }
  return json_outcome(outputs, values, slopes);
}

std::string json_case(const Case& c) {
  const auto attempt = [&](const std::string& way) {
    try {
      return "[\"" + way + "\"," + (way == "eager" ? run_eagerly(c) : run_in_graph(c, way == "placeholders")) + "]";
    } catch (const std::exception& error) {
      return "[\"" + way + R"(",{"error":)" + json_string(error.what()) + "}]";
    }
  };
  std::vector<std::string> ways;
  if (c.ways != Ways::kEagerOnly) ways = {"placeholders", "constants"};
  if (c.ways != Ways::kGraphOnly) ways.emplace_back("eager");
  return R"({"name":)" + json_string(c.name) + R"(,"inputs":)" + json_list(c.inputs, json_tensor) + R"(,"ways":)" +
         json_list(ways, attempt) + "}\n";
}

}  // namespace

Family::Family(const std::string& name, Cases (*cases)()) { families().emplace(name, cases); }

Tensor noise(const Shape& shape, double low, double high) {
  static std::mt19937 bits;  // NOLINT(bugprone-random-generator-seed): each run is to have the same inputs.
  std::vector<float> elements(shape.num_elements());
  for (float& element : elements) {
    element = static_cast<float>(low + (high - low) * static_cast<double>(bits()) * 0x1p-32);
  }
  return constant(elements, shape);
}

Tensor reals(const std::vector<float>& elements, const Shape& shape) { return constant(elements, shape); }
Tensor ints(const std::vector<int32_t>& elements, const Shape& shape) { return constant(elements, shape); }
Tensor longs(const std::vector<int64_t>& elements, const Shape& shape) { return constant(elements, shape); }
Tensor flags(const std::vector<bool>& elements, const Shape& shape) { return constant(elements, shape); }
Tensor texts(const std::vector<std::string>& elements, const Shape& shape) { return constant(elements, shape); }

}  // namespace reckon::parity

int main(int argc, char** argv) try {
  using reckon::parity::families;
  if (argc != 2 || !families().contains(argv[1])) {
    std::cerr << "usage: reckon_cases FAMILY, which is one of:";
    for (const auto& family : families()) std::cerr << ' ' << family.first;
    std::cerr << '\n';
    return 2;
  }
  std::cout << reckon::parity::json_list(families().at(argv[1])(), reckon::parity::json_case) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
