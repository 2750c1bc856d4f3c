#include "saved_model/lowering/lower.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "formats/saved_model.h"
#include "saved_model/lowering/handles.h"
#include "saved_model/lowering/rule.h"

namespace reckon {

LoweredModel lower_to_tf(const Signatures& signatures, const std::map<std::string, Value>& variables,
                         const Assets& assets) {
  Tensors inputs, outputs;
  for (const auto& [key, signature] : signatures) {
    for (const auto& [name, tensor] : signature.inputs) inputs.push_back(tensor);
    for (const auto& [name, tensor] : signature.outputs) outputs.push_back(tensor);
  }

  auto graph = std::make_unique<tf::Builder>();
  std::optional<tf::Handles> handles;
  tf::Outputs fed, fetched;
  const tf::Outputs roots = graph->build([&] {
    tf::Translator translator(handles.emplace(variables, assets, outputs));
    fed = translator.translate(inputs);
    fetched = translator.translate(outputs);
    for (tf::Output& output : fetched) {
      // TF fetches nothing that is fed.
      if (std::ranges::count(fed, output) > 0) output = tf::op("Identity", {output});
    }
    tf::Outputs all = handles->roots();
    for (const tf::Outputs* ends : {&fed, &fetched}) all.insert(all.end(), ends->begin(), ends->end());
    return all;
  });

  tf::MetaGraphDef model{.graph = graph->finish(roots)};
  handles->describe(model);
  SignatureDefs defs;
  auto next_input = fed.begin(), next_output = fetched.begin();
  const auto describe = [](const NamedTensors& tensors, auto& next, auto& ours, auto& theirs) {
    for (const auto& [name, tensor] : tensors) {
      const std::string lowered = (next++)->tensor_name();
      ours[name] = {lowered, tensor.dtype(), tensor.shape()};
      theirs[name] = {lowered, tensor.dtype(), tensor.shape()};
    }
  };
  for (const auto& [key, signature] : signatures) {
    defs[key].method_name = model.signatures[key].method_name = signature.method_name;
    describe(signature.inputs, next_input, defs[key].inputs, model.signatures[key].inputs);
    describe(signature.outputs, next_output, defs[key].outputs, model.signatures[key].outputs);
  }
  graph.reset();  // Encoding reuses its memory.
  return {tf::encode_saved_model(model), std::move(defs)};
}

}  // namespace reckon
