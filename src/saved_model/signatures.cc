#include "saved_model/signatures.h"

#include <algorithm>
#include <utility>

#include "graph/function.h"
#include "graph/tensor_map.h"
#include "graph/traversal.h"
#include "runtime/control/body.h"
#include "runtime/control/nests.h"
#include "saved_model/catalog.h"

namespace reckon {
namespace {

void add_named(const Nest& nest, const std::string& name, NamedTensors& named) {
  const auto add = [&](const std::string& key, const Tensor& tensor) {
    if (!named.emplace(key, tensor).second) fail("Two tensors of a signature are named {}. Rename one.", quote(key));
  };
  if (nest.kind() == Nest::Kind::kTensor) add(name, nest);
  if (nest.kind() == Nest::Kind::kRagged) {
    add(name + ".values", nest.ragged().values);
    add(name + ".row_splits", nest.ragged().row_splits);
  }
  for (size_t i = 0; i < nest.items().size(); ++i) {
    const bool is_map = nest.kind() == Nest::Kind::kMap;
    add_named(nest.items()[i], is_map ? name + "/" + nest.keys()[i] : fmt::format("{}_{}", name, i), named);
  }
}

void expect_kind(const std::string& key, std::string_view field, const Tensor& tensor, bool is_text) {
  if (!tensor.defined() || (is_text ? tensor.dtype() == DType::kString : is_floating(tensor.dtype()))) return;
  fail("The export output {} needs {} as its {}, not {}.", quote(key), is_text ? "strings" : "floats", field,
       tensor.dtype());
}

// Without its inputs.
Signature signature_of(const std::string& key, const ExportOutput& output) {
  if (const auto* classification = std::get_if<ClassificationOutput>(&output)) {
    expect_kind(key, "scores", classification->scores, /*is_text=*/false);
    expect_kind(key, "classes", classification->classes, /*is_text=*/true);
    return {kClassifyMethod,
            {},
            name_tensors({{"classes", classification->classes}, {"scores", classification->scores}}, "")};
  }
  if (const auto* regression = std::get_if<RegressionOutput>(&output)) {
    expect_kind(key, "value", regression->value, /*is_text=*/false);
    return {kRegressMethod, {}, name_tensors(regression->value, "outputs")};
  }
  return {kPredictMethod, {}, name_tensors(std::get<PredictOutput>(output).outputs, "output")};
}

void expect_values(const std::string& key, std::string_view role, const NamedTensors& tensors) {
  if (tensors.empty()) fail("The signature {} has no {}s.", quote(key), role);
  for (const auto& [name, tensor] : tensors) {
    if (tensor.dtype() != DType::kVoid) continue;
    fail("The {} {} of the signature {} is an op without a value.", role, quote(name), quote(key));
  }
}

void append_nodes(const Tensors& roots, TensorMap<bool>& seen, std::vector<NodePtr>& nodes) {
  for (const NodePtr& node :
       ancestors(roots, [&](const Tensor& edge) { return seen.find({edge.node().get(), 0}) != nullptr; })) {
    if (kIf.has(*node->op) || kWhile.has(*node->op)) {
      for (const Body& body : node->attrs.object<Bodies>("bodies").all) {
        append_nodes(joined(joined(body.inputs, body.results.flatten()), body.assignments), seen, nodes);
      }
    }
    if (!std::exchange(seen[{node.get(), 0}], true)) nodes.push_back(node);
  }
}

[[noreturn]] void refuse_op(const Node& node) {
  const char* remedy = "Compute it with the library's ops, or outside the model, when the mode is Mode::kPredict.";
  if (node.op->effect == Effect::kWrites) remedy = "An export cannot change variables; do that only in training.";
  if (node.op->name == "ReadFile") remedy = "Take the file's contents as an input.";
  if (node.op->name == "IteratorGetNext") remedy = "A receiver takes placeholders, not a Dataset.";
  fail<Unimplemented>("The model cannot be exported, because its outputs depend on the op {} (node {}). {}",
                      node.op->name, quote(node.name), remedy);
}

// Copies what lies between the inputs and the outputs, so that nothing above an input is kept.
void cut_out(const NamedTensors& inputs, Signatures& signatures) {
  Tensors outputs;
  for (const auto& [key, signature] : signatures) outputs = joined(std::move(outputs), tensors_of(signature.outputs));
  const Tensors given = tensors_of(inputs);
  const Program program(outputs, given);
  TensorMap<bool> is_fed;
  for (size_t i = 0; i < given.size(); ++i) {
    is_fed[id_of(program.feeds()[i])] = true;
    if (!given[i].has_value()) program.feeds()[i].node()->name = given[i].node()->name;
  }
  for (const NodePtr& node : program.nodes()) {
    if (!node->is(kPlaceholder) || is_fed[{node.get(), 0}]) continue;
    fail("The export needs the placeholder {}, which is not among its inputs ({}). Add it to the receiver_tensors.",
         quote(node->name), list_names(keys_of(inputs)));
  }

  auto fetch = program.fetches().begin();
  for (auto& [key, signature] : signatures) {
    for (auto feed = program.feeds().begin(); auto& [name, tensor] : signature.inputs) tensor = *feed++;
    for (auto& [name, tensor] : signature.outputs) tensor = *fetch++;
  }
}

}  // namespace

NamedTensors name_tensors(const Nest& nest, const std::string& bare_name) {
  NamedTensors named;
  if (nest.kind() != Nest::Kind::kMap) add_named(nest, bare_name, named);
  for (size_t i = 0; i < nest.keys().size(); ++i) add_named(nest.items()[i], nest.keys()[i], named);
  return named;
}

Tensors tensors_of(const NamedTensors& named) {
  Tensors tensors;
  tensors.reserve(named.size());
  for (const auto& [name, tensor] : named) tensors.push_back(tensor);
  return tensors;
}

ExportOutputs complete_outputs(ExportOutputs outputs, const Nest& predictions) {
  if (outputs.empty()) return {{kDefaultSignatureKey, PredictOutput{predictions}}};
  if (outputs.size() == 1) outputs.try_emplace(kDefaultSignatureKey, outputs.begin()->second);
  if (!outputs.contains(kDefaultSignatureKey)) {
    fail("There are several export_outputs ({}), and none is the default. Name one kDefaultSignatureKey.",
         list_names(keys_of(outputs)));
  }
  return outputs;
}

Signatures make_signatures(const Nest& inputs, const ExportOutputs& outputs, const std::string& prefix) {
  const NamedTensors named = name_tensors(inputs, "input");
  const bool may_be_examples = named.size() == 1 && named.begin()->second.dtype() == DType::kString;
  Signatures signatures;
  for (const auto& [key, output] : outputs) {
    Signature signature = signature_of(key, output);
    expect_values(prefix + key, "input", named);
    expect_values(prefix + key, "output", signature.outputs);
    const bool takes_any = signature.method_name == kPredictMethod;
    if (!takes_any && !may_be_examples) continue;
    signature.inputs = takes_any ? named : NamedTensors{{"inputs", named.begin()->second}};
    signatures[prefix + key] = std::move(signature);
  }
  cut_out(named, signatures);
  for (const NodePtr& node : nodes_of(signatures)) {
    if (!is_exportable(*node->op)) refuse_op(*node);
  }
  return signatures;
}

std::vector<NodePtr> nodes_of(const Signatures& signatures) {
  TensorMap<bool> seen;
  std::vector<NodePtr> nodes;
  for (const auto& [key, signature] : signatures) {
    append_nodes(joined(tensors_of(signature.inputs), tensors_of(signature.outputs)), seen, nodes);
  }
  return nodes;
}

}  // namespace reckon
