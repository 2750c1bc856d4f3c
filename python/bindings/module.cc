// The module `_reckon` passes calls on to the public C++ headers, under their names. TensorFlow's spellings, defaults
// and conversions are the Python package's job.
#include <nanobind/nanobind.h>

// Each is defined in the file of its name. A class comes before the functions that use it, so that their signatures can
// name it.
#define RECKON_PARTS(PART) \
  PART(base)               \
  PART(tensor)             \
  PART(graph)              \
  PART(variables)          \
  PART(session)            \
  PART(parsing)            \
  PART(control_flow)       \
  PART(datasets)           \
  PART(columns)            \
  PART(strings)            \
  PART(image)              \
  PART(optimizers)         \
  PART(metrics)            \
  PART(summaries)          \
  PART(checkpoints)        \
  PART(numeric)            \
  PART(model_fn)           \
  PART(estimator)          \
  PART(hooks)              \
  PART(models)             \
  PART(timeseries)         \
  PART(gan)                \
  PART(recommenders)       \
  PART(keyed)              \
  PART(profiler)           \
  PART(math)               \
  PART(nn)                 \
  PART(array)

namespace reckon::python {
#define RECKON_DECLARE(name) void bind_##name(nanobind::module_& m);
RECKON_PARTS(RECKON_DECLARE)
}  // namespace reckon::python

NB_MODULE(_reckon, m) {
  // Graphs and sessions that a script still holds at its end are left to the system.
  nanobind::set_leak_warnings(false);
#define RECKON_BIND(name) reckon::python::bind_##name(m);
  RECKON_PARTS(RECKON_BIND)
}
