#include "harness.h"

#include <cmath>
#include <filesystem>
#include <iostream>
#include <map>
#include <random>
#include <set>

#include "harness_json.h"
#include "reckon/autodiff/tape.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"
#include "reckon/runtime/session.h"
#include "reckon/saved_model/predictor.h"
#include "reckon/saved_model/simple_save.h"
#include "saved_model/catalog.h"
#include "saved_model/signatures.h"

namespace reckon::parity {
namespace {

std::map<std::string, Cases (*)()>& families() {
  static std::map<std::string, Cases (*)()> all;
  return all;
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

enum class Feeding { kConstants, kAnyBatch, kAnyRank };

// A case in a graph of its own, which is being built while this lives.
struct GraphCase {
  GraphCase(const Case& c, Feeding feeding) : inputs(c.inputs) {
    for (size_t i = 0; feeding != Feeding::kConstants && i < inputs.size(); ++i) {
      const Shape& shape = c.inputs[i].shape();
      inputs[i] = placeholder(c.inputs[i].dtype(), feeding == Feeding::kAnyRank ? Shape::unknown_rank()
                                                   : shape.rank() == 0          ? shape
                                                                                : shape.with(0, Shape::kUnknown));
      feeds.emplace_back(inputs[i], c.inputs[i]);
    }
    outputs = c.body(inputs);
    session.initialize_variables();
    values = session.run(outputs, feeds).flatten();

    const Tensors sources = c.differentiate ? floats_among(inputs) : Tensors();
    const Tensor sum = sources.empty() ? Tensor() : weighted_sum(outputs.flatten(), values);
    if (sum.defined()) slopes = gradients(sum, sources);
  }

  Graph graph;
  Graph::Scope building{graph};
  Session session{graph, {.seed = 1}};
  Tensors inputs;
  Feeds feeds;
  Nest outputs;
  Tensors values;
  Tensors slopes;
};

std::string run_in_graph(const Case& c, Feeding feeding) {
  GraphCase built(c, feeding);
  for (Tensor& slope : built.slopes) {
    if (slope.defined()) slope = built.session.run(slope, built.feeds).tensor();
  }
  return json_outcome(built.outputs, built.values, built.slopes);
}

// What the case at hand has exported: the JSON of each call that TF is to repeat, and the names of the ops.
std::vector<std::string> calls;
std::set<std::string> exported_ops;

// `outputs` is JSON. A variation is loaded in only one of TF's two ways, to save time.
void record_call(const Predictor& model, const std::string& key, const Nest& inputs, const std::string& outputs,
                 bool is_variation = false) {
  calls.push_back(R"({"folder":)" + json_string(std::filesystem::absolute(model.export_dir())) + R"(,"signature":)" +
                  json_string(key) + R"(,"inputs":)" + json_named(inputs) + R"(,"outputs":)" + outputs +
                  R"(,"is_variation":)" + (is_variation ? "true}" : "false}"));
}

// Adds those of `tensors` that have values to a map, as "x0", "x1", ...
Nest numbered(const std::string& letter, const Tensors& tensors, Nest map = {}) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].defined() && tensors[i].dtype() != DType::kVoid) map.set(letter + std::to_string(i), tensors[i]);
  }
  return map;
}

// Its inverse.
Tensors by_number(const std::string& letter, size_t count, const Nest& map) {
  Tensors tensors(count);
  for (size_t i = 0; i < count; ++i) {
    if (const std::string key = letter + std::to_string(i); map.contains(key)) tensors[i] = map.at(key);
  }
  return tensors;
}

std::set<std::string> ops_behind(const Nest& results) {
  std::set<std::string> ops;
  for (const NodePtr& node : nodes_of({{"", {.outputs = name_tensors(results, "")}}})) ops.emplace(node->op->name);
  return ops;
}

std::string run_exported(const Case& c, Feeding feeding, bool is_variation) {
  GraphCase built(c, feeding);
  if (ops_behind(numbered("g", built.slopes)).contains("WhileGrad")) built.slopes.clear();  // No export holds it.
  const Nest results = numbered("g", built.slopes, numbered("y", built.outputs.flatten()));
  Nest inputs = numbered("x", c.inputs), placeholders = numbered("x", built.inputs);
  if (c.inputs.empty()) {
    inputs.set("unused", flags({true}));
    placeholders.set("unused", placeholder(DType::kBool, {1}));
  }

  static int count = 0;
  const std::string folder = "exports/" + std::to_string(count++);
  simple_save(built.session, folder, placeholders, results);
  const Predictor model(folder);
  const Nest values = model(inputs);
  record_call(model, kDefaultSignatureKey, inputs, json_named(values), is_variation);
  exported_ops.merge(ops_behind(results));
  return json_outcome(built.outputs, by_number("y", built.values.size(), values),
                      by_number("g", built.slopes.size(), values));
}

// Those inputs that have as many rows as the first one lose them.
Case with_empty_batch(Case c) {
  const int64_t rows = c.inputs[0].shape().rank() == 0 ? -1 : c.inputs[0].shape()[0];
  for (Tensor& input : c.inputs) {
    if (input.shape().rank() > 0 && input.shape()[0] == rows) input = slice(input, 0, 0, 0);
  }
  return c;
}

void export_variation(const Case& c, Feeding feeding) {
  try {
    const GraphCase attempt(c, feeding);
  } catch (const InvalidArgument&) {
    return;  // The case does not allow it.
  }
  run_exported(c, feeding, /*is_variation=*/true);
}

std::string run_exports(const Case& c) {
  std::string outcome = run_exported(c, Feeding::kAnyBatch, /*is_variation=*/false);
  if (c.inputs.empty()) return outcome;
  export_variation(with_empty_batch(c), Feeding::kAnyBatch);
  export_variation(c, Feeding::kAnyRank);
  return outcome;
}

std::string run_in_way(const Case& c, const std::string& way) {
  if (way == "eager") return run_eagerly(c);
  if (way == "export") return run_exports(c);
  return run_in_graph(c, way == "constants" ? Feeding::kConstants : Feeding::kAnyBatch);
}

std::string json_case(const Case& c) {
  const auto attempt = [&](const std::string& way) {
    try {
      return "[\"" + way + "\"," + run_in_way(c, way) + "]";
    } catch (const std::exception& error) {
      return "[\"" + way + R"(",{"error":)" + json_string(error.what()) + "}]";
    }
  };
  std::vector<std::string> ways;
  if (c.ways != Ways::kEagerOnly) ways = {"placeholders", "constants", "export"};
  if (c.ways != Ways::kGraphOnly) ways.emplace_back("eager");
  const std::string outcomes = json_list(ways, attempt);
  return R"({"name":)" + json_string(c.name) + R"(,"inputs":)" + json_list(c.inputs, json_tensor) + R"(,"ways":)" +
         outcomes + R"(,"calls":)" + json_list(std::exchange(calls, {}), std::identity()) + R"(,"exported_ops":)" +
         json_list(std::exchange(exported_ops, {}), json_string) + "}\n";
}

}  // namespace

Family::Family(const std::string& name, Cases (*cases)()) { families().emplace(name, cases); }

void compare_call(const std::string& export_dir, const std::string& signature_key, const Nest& inputs) {
  const Predictor model(export_dir);
  record_call(model, signature_key, inputs, json_named(model(inputs, signature_key)));
}

void compare_refusal(const std::string& export_dir, const Nest& inputs, const std::string& words) {
  const Predictor model(export_dir);
  try {
    std::ignore = model(inputs, kDefaultSignatureKey);
  } catch (const InvalidArgument&) {
    return record_call(model, kDefaultSignatureKey, inputs, json_string(words));
  }
  throw std::logic_error("The Predictor took the inputs that were to fail with " + words);
}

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
  if (argc == 2 && std::string_view(argv[1]) == "--exportable-ops") {
    for (const auto& op : reckon::exportable_ops()) std::cout << op.first << '\n';
    return 0;
  }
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
