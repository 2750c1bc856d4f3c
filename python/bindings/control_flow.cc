// Branches, loops, and ops that call Python.
#include "reckon/runtime/control_flow.h"

#include "host.h"
#include "interruption.h"
#include "reckon/ops/custom.h"

namespace reckon::python {
namespace {

void translate_raised(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const RaisedInPython& error) {
    error.raise();
  }
}

Tensors call_host(std::function<Tensors(const Tensors&)> function, const Tensors& inputs,
                  const std::vector<DType>& dtypes) {
  Types types;
  for (const DType dtype : dtypes) types.push_back({dtype, Shape::unknown_rank()});
  const auto shielded = [call = for_later(std::move(function))](const Tensors& arguments) {
    const Interruption::Shield shield;
    return call(arguments);
  };
  return host_function(shielded, inputs, types);
}

// `results` as they are. `rule` gives the gradients for `sources` from those for them.
Tensors with_gradient(const Tensors& results, const Tensors& sources, const std::function<Tensors(Tensors)>& rule) {
  const int64_t count = std::ssize(results);
  const auto leading = [count](const auto& all) { return std::vector(all.begin(), all.begin() + count); };
  const auto gradient = [count, rule](const OpCall& call) {
    Tensors gradients = rule(call.upstream);
    gradients.insert(gradients.begin(), count, Tensor());
    return gradients;
  };
  Tensors inputs = results;
  inputs.insert(inputs.end(), sources.begin(), sources.end());
  return Op({.name = "CustomGradient", .infer = leading, .kernel = leading, .gradient = gradient})(inputs);
}

}  // namespace

RaisedInPython::RaisedInPython(const nb::python_error& error)
    : exception_(error.value()),
      summary_(nb::repr(error.value()).c_str()),
      ends_program_(!error.matches(PyExc_Exception)) {}

void RaisedInPython::raise() const { PyErr_SetObject(exception_.get().type().ptr(), exception_.get().ptr()); }

void bind_control_flow(nb::module_& m) {
  nb::register_exception_translator(translate_raised);
  m.def("cond", cond);
  m.def("while_loop",
        [](const std::function<Tensor(const Nest&)>& condition, const std::function<Nest(const Nest&)>& body,
           const Nest& loop_vars, const std::vector<Shape>& shape_invariants) {
          return while_loop(condition, body, loop_vars, {shape_invariants});
        });
  m.def("host_function", call_host);
  m.def("with_gradient", with_gradient);
}

}  // namespace reckon::python
