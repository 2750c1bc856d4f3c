// The ProfilerHook, and traces of single runs.
#include "reckon/estimator/profiler.h"

#include "casters.h"

namespace reckon::python {

void bind_profiler(nb::module_& m) {
  m.def("profiler_hook",
        [](std::optional<int64_t> steps, std::optional<double> secs, std::string folder, bool shows_dataflow,
           bool shows_memory) -> Shared<Hook> {
          return ProfilerHook({steps, secs, std::move(folder), shows_dataflow, shows_memory});
        });

  nb::class_<TraceEvent>(m, "TraceEvent")
      .def_ro("name", &TraceEvent::name)
      .def_ro("thread", &TraceEvent::thread)
      .def_ro("start_ns", &TraceEvent::start_ns)
      .def_ro("duration_ns", &TraceEvent::duration_ns)
      .def_ro("node", &TraceEvent::node)
      .def_ro("inputs", &TraceEvent::inputs);
  m.def("format_chrome_trace", [](const std::vector<TraceEvent>& events, bool shows_dataflow, bool shows_memory) {
    return format_chrome_trace(events, {shows_dataflow, shows_memory});
  });

  using Trace = Held<std::unique_ptr<SessionTrace>>;
  nb::class_<Trace>(m, "SessionTrace")
      .def("__init__", [](Trace* self,
                          const Held<Session>& session) { new (self) Trace(std::make_unique<SessionTrace>(*session)); })
      .def(
          "finish",
          [](const Trace& self) {
            const std::unique_ptr<SessionTrace> trace = std::move(*self);
            return trace ? trace->events() : std::vector<TraceEvent>();
          },
          Unlocked());
}

}  // namespace reckon::python
