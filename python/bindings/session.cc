// Sessions, and the devices that they run on.
#include "reckon/runtime/session.h"

#include "casters.h"
#include "interruption.h"
#include "reckon/runtime/binding.h"

namespace reckon::python {

void bind_session(nb::module_& m) {
  m.def("heed_second_interrupt", LongCall::heed_second_interrupt);
  m.def("gpu_count", gpu_count);
  nb::class_<SessionConfig>(m, "SessionConfig")
      .def(
          "__init__",
          [](SessionConfig* self, bool soft, bool logs, double fraction, bool grows) {
            new (self) SessionConfig{soft, logs, {fraction, grows}};
          },
          "allow_soft_placement"_a, "log_device_placement"_a, "per_process_gpu_memory_fraction"_a, "allow_growth"_a);

  using Self = Held<Session>;
  nb::class_<Self>(m, "Session")
      .def("__init__", [](Self* self, const Graph& graph,
                          const SessionConfig& config) { new (self) Self(Session(graph, {.config = config})); })
      .def_prop_ro("graph", [](const Self& self) { return self->graph(); })
      .def(
          "run",
          [](const Self& self, const Tensors& fetches, const Feeds& feeds) {
            return self->run(fetches, feeds).flatten();
          },
          UnlockedForLong())
      .def(
          "reinitialize", [](const Self& self, const Variables& variables) { binding::reinitialize(*self, variables); },
          Unlocked())
      .def(
          "get_value", [](const Self& self, const Variable& variable) { return self->get_value(variable); }, Unlocked())
      .def(
          "set_value",
          [](const Self& self, const Variable& variable, const Tensor& value) { self->set_value(variable, value); },
          Unlocked());
}

}  // namespace reckon::python
