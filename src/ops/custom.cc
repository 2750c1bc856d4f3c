#include "reckon/ops/custom.h"

#include <algorithm>

#include "base/fingerprint.h"
#include "graph/eager_seed.h"
#include "graph/op.h"
#include "reckon/graph/graph.h"
#include "reckon/ops/array.h"

namespace reckon {
namespace {

Types infer_with(const OpOptions& options, const Node& node) {
  Types inputs(node.inputs.size());
  std::ranges::transform(node.inputs, inputs.begin(), &Tensor::type);
  if (!options.infer && inputs.empty()) node.reject("it has no input, so it needs `infer` to give its results' types.");
  const Types results = options.infer ? options.infer(inputs) : Types{inputs[0]};
  return results.empty() ? Types(1) : results;
}

void run_with(const OpOptions& options, KernelArgs& args) {
  Tensors inputs(args.num_inputs());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = to_tensor(args.input(i));
  const EagerScope eager;
  std::optional<LocalSeed> seed;
  if (const std::string& name = args.node().name; !name.empty()) {
    seed.emplace(RandomStream(args.seed().session).fork(fingerprint64(name)).bits(args.seed().run));
  }
  const Tensors results = options.kernel(inputs);

  const Node& node = args.node();
  const size_t declared = node.types[0].dtype == DType::kVoid ? 0 : node.types.size();
  if (results.size() != declared) node.reject("it declares {} results, and gave {}.", declared, results.size());
  for (size_t i = 0; i < declared; ++i) {
    const TensorType& type = node.types[i];
    const Value value = value_of(adapt_literal(results[i], type.dtype));
    if (value.dtype() != type.dtype || !value.shape().is_compatible_with(type.shape)) {
      node.reject("its result {} is declared as {} {}, and is {} {}.", i, type.dtype, type.shape, value.dtype(),
                  value.shape());
    }
    args.forward(i, value);
  }
}

Tensors differentiate_with(const OpOptions& options, const GradArgs& args) {
  OpCall call{.inputs = args.node().inputs};
  for (int i = 0; i < std::ssize(args.node().types); ++i) {
    call.outputs.push_back(args.output(i));
    const bool is_unused = !args.upstream(i).defined() && is_floating(args.output(i).dtype());
    call.upstream.push_back(is_unused ? zeros_like(args.output(i)) : args.upstream(i));
  }
  Tensors gradients = options.gradient(call);
  if (gradients.size() != call.inputs.size()) {
    args.node().reject("it has {} inputs, and its gradient rule gave {}.", call.inputs.size(), gradients.size());
  }
  for (size_t i = 0; i < gradients.size(); ++i) {
    const Tensor &input = call.inputs[i], &gradient = gradients[i];
    if (gradient.defined() &&
        (gradient.dtype() != input.dtype() || !gradient.shape().is_compatible_with(input.shape()))) {
      args.node().reject("its input {} is {} {}, and the gradient for it {} {}.", i, input.dtype(), input.shape(),
                         gradient.dtype(), gradient.shape());
    }
  }
  return gradients;
}

}  // namespace

// Each node holds it as an attribute, which keeps the node's OpDef alive.
struct Op::Definition : AttrObject {
  OpOptions options;
  OpDef def;
};

Op::Op(OpOptions options) {
  if (options.name.empty() || !options.kernel) fail("An Op needs a name and a kernel.");
  const auto definition = std::make_shared<Definition>();
  const OpOptions& own = definition->options = std::move(options);
  definition->def = {
      .name = own.name,
      .effect = own.stateful ? Effect::kHost : Effect::kPure,
      .infer = [&own](const Node& node) { return infer_with(own, node); },
      .kernel = [&own](KernelArgs& args) { run_with(own, args); },
  };
  if (own.gradient) definition->def.gradient = [&own](const GradArgs& args) { return differentiate_with(own, args); };
  definition_ = definition;
}

Tensors Op::operator()(const Tensors& inputs) const {
  return outputs_of(make_node(definition_->def, inputs, {{"definition", definition_}}));
}

Tensors host_function(std::function<Tensors(const Tensors&)> fn, const Tensors& inputs, const Types& types) {
  return Op({.name = "HostCallback",
             .infer = [types](const Types&) { return types; },
             .kernel = std::move(fn),
             .stateful = true})(inputs);
}

Tensor host_function(std::function<Tensor(const Tensor&)> fn, const Tensor& input, const TensorType& type) {
  return host_function([fn = std::move(fn)](const Tensors& inputs) { return Tensors{fn(inputs[0])}; }, Tensors{input},
                       Types{type})[0];
}

}  // namespace reckon
