// Variables, and gradients for them.
#include "casters.h"
#include "reckon/autodiff/gradients.h"
#include "reckon/autodiff/tape.h"
#include "reckon/nn/variable_scope.h"
#include "reckon/runtime/binding.h"
#include "scope.h"

namespace reckon::python {
namespace {

void bind_variable(nb::module_& m) {
  nb::enum_<VariableRole>(m, "VariableRole")
      .value("TRAINABLE", VariableRole::kTrainable)
      .value("STATE", VariableRole::kState)
      .value("SETTING", VariableRole::kSetting)
      .value("LOCAL", VariableRole::kLocal);

  nb::class_<Variable>(m, "Variable")
      .def_prop_ro("id", [](const Variable& self) { return reinterpret_cast<uintptr_t>(self.resource().get()); })
      .def_prop_ro("name", &Variable::name)
      .def_prop_ro("dtype", &Variable::dtype)
      .def_prop_ro("shape", &Variable::shape)
      .def_prop_ro("role", &Variable::role)
      .def_prop_ro("initial_value", binding::initial_value, nb::sig("def initial_value(self) -> Tensor | None"))
      .def("read", &Variable::read)
      .def("assign", &Variable::assign)
      .def("assign_add", &Variable::assign_add)
      .def("assign_sub", &Variable::assign_sub)
      .def("scatter_update", &Variable::scatter_update)
      .def("scatter_add", &Variable::scatter_add)
      .def("scatter_sub", &Variable::scatter_sub);
  m.def("make_variable", [](const Tensor& initial_value, std::string name, VariableRole role) {
    return binding::make_variable(initial_value, {std::move(name), role});
  });
  m.def("variables_from", binding::variables_from);
  m.def("global_step", global_step);
  m.def("default_initial_value", [](const Shape& shape, DType dtype) {
    return (is_floating(dtype) ? glorot_uniform_initializer() : zeros_initializer())(shape, dtype);
  });
}

void bind_scopes(nb::module_& m) {
  nb::enum_<Reuse>(m, "Reuse").value("INHERIT", Reuse::kInherit).value("YES", Reuse::kYes).value("AUTO", Reuse::kAuto);
  m.def("variable_scope", [](std::string_view name, Reuse reuse) {
    return OpenScope::of<VariableScope>(name, VariableScopeOptions{reuse});
  });
  nb::class_<VariableStore>(m, "VariableStore")
      .def(nb::init<>())
      .def("open", [](const VariableStore& self) { return OpenScope::of<VariableStore::Scope>(self); })
      .def("variables", &VariableStore::variables);
}

void bind_gradients(nb::module_& m) {
  nb::class_<Gradient>(m, "Gradient")
      .def(nb::init<Variable, Tensor, Tensor>(), "variable"_a, "values"_a, "ids"_a)
      .def_ro("variable", &Gradient::variable)
      .def_ro("values", &Gradient::values)
      .def_ro("ids", &Gradient::ids)
      .def_prop_ro("is_sparse", &Gradient::is_sparse);
  m.def("gradients", gradients);
  m.def("variable_gradients", variable_gradients);

  nb::class_<GradientTape>(m, "GradientTape")
      .def("__init__",
           [](GradientTape* self, bool persistent, bool watch_accessed_variables) {
             new (self) GradientTape({persistent, watch_accessed_variables});
           })
      .def("watch_tensor", nb::overload_cast<const Tensor&>(&GradientTape::watch))
      .def("watch_variable", nb::overload_cast<const Variable&>(&GradientTape::watch))
      .def("watched_variables", &GradientTape::watched_variables)
      .def("stop_recording", &GradientTape::stop_recording)
      .def("resume_recording", &GradientTape::resume_recording)
      .def("gradients", nb::overload_cast<const Tensor&, const Tensors&>(&GradientTape::gradient))
      .def("variable_gradients", nb::overload_cast<const Tensor&, const Variables&>(&GradientTape::gradient));
}

}  // namespace

void bind_variables(nb::module_& m) {
  bind_variable(m);
  bind_scopes(m);
  bind_gradients(m);
}

}  // namespace reckon::python
