// Graphs, and the scopes in which nodes are made.
#include "reckon/graph/graph.h"

#include "casters.h"
#include "reckon/ops/control.h"
#include "reckon/runtime/binding.h"
#include "scope.h"

namespace reckon::python {
namespace {

nb::object attachment_of(const Graph& graph, const nb::callable& make) {
  std::shared_ptr<void>& attached = binding::attachment(graph);
  if (!attached) attached = Borrowed(make()).reference();
  return nb::borrow(Borrowed(attached).get());
}

struct NoDependencies {
  ControlDependencies scope = ControlDependencies::none();
};

}  // namespace

void bind_graph(nb::module_& m) {
  nb::class_<OpenScope>(m, "OpenScope")
      .def("__enter__", [](OpenScope&) {})
      .def("__exit__", [](OpenScope& self, const nb::args&) { self.close(); });

  nb::class_<Graph>(m, "Graph")
      .def(nb::init<>())
      .def("open", [](const Graph& self) { return OpenScope::of<Graph::Scope>(self); })
      .def("attachment", attachment_of, nb::sig("def attachment[T](self, make: Callable[[], T], /) -> T"))
      .def("get_tensor_by_name", &Graph::get_tensor_by_name)
      .def("operations", binding::operations)
      .def("has", [](const Graph& self, const Tensor& tensor) { return binding::belongs_to(tensor, self); });
  m.def("outermost_graph", binding::outermost_graph);
  m.def("innermost_graph", get_default_graph);
  m.def("recompute", binding::recompute);
  m.def("executing_eagerly", executing_eagerly);
  m.def("disable_eager_execution", disable_eager_execution);
  m.def("enable_eager_execution", enable_eager_execution);
  m.def("reset_default_graph", reset_default_graph);

  m.def("eager_scope", [] { return OpenScope::of<EagerScope>(); });
  m.def("device_scope", [](const std::optional<std::string>& name) {
    return OpenScope::of<DeviceScope>(name ? std::optional(Device::parse(*name)) : std::nullopt);
  });
  m.def("control_dependencies", [](const Tensors& ops) { return OpenScope::of<ControlDependencies>(ops); });
  m.def("no_control_dependencies", [] { return OpenScope::of<NoDependencies>(); });
  m.def("name_prefix", binding::name_prefix);
  m.def("set_name_prefix", binding::set_name_prefix);

  m.def("add_to_collection", add_to_collection);
  m.def("get_collection", get_collection);

  m.def("placeholder", placeholder);
  m.def("placeholder_with_default", placeholder_with_default);
  m.def("group", group);
}

}  // namespace reckon::python
