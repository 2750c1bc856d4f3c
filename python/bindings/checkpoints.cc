// Checkpoints.
#include "casters.h"
#include "reckon/checkpoint/checkpoint.h"
#include "reckon/checkpoint/saver.h"
#include "reckon/checkpoint/tensor_files.h"
#include "reckon/checkpoint/warm_start.h"

namespace reckon::python {
namespace {

using Path = const std::string&;

// Without a session, for eager variables.
void bind_saver(nb::module_& m) {
  using Optional = const Held<Session>*;
  nb::class_<Saver>(m, "Saver")
      .def(
          "__init__",
          [](Saver* self, const std::map<std::string, Variable>& variables, int64_t max_to_keep,
             std::optional<double> every_n_hours) { new (self) Saver({variables, max_to_keep, every_n_hours}); },
          "var_list"_a, "max_to_keep"_a, "keep_checkpoint_every_n_hours"_a.none())
      .def(
          "save",
          [](const Saver& self, Optional session, Path prefix) {
            return session ? self.save(**session, prefix) : self.save(prefix);
          },
          "session"_a.none(), "prefix"_a, Unlocked())
      .def(
          "restore",
          [](const Saver& self, Optional session, Path prefix) {
            session ? self.restore(**session, prefix) : self.restore(prefix);
          },
          "session"_a.none(), "prefix"_a, Unlocked());
}

}  // namespace

void bind_checkpoints(nb::module_& m) {
  bind_saver(m);
  nb::class_<CheckpointReader>(m, "CheckpointReader")
      .def(nb::init<Path>())
      .def_prop_ro("prefix", &CheckpointReader::prefix)
      .def("has_tensor", &CheckpointReader::has_tensor)
      .def("get_tensor", &CheckpointReader::get_tensor, Unlocked())
      .def("shapes", &CheckpointReader::get_variable_to_shape_map)
      .def("dtypes", &CheckpointReader::get_variable_to_dtype_map);

  m.def("list_checkpoints", [](Path folder) {
    return get_checkpoint_state(folder).value_or(CheckpointState()).all_model_checkpoint_paths;
  });
  m.def("write_checkpoint", write_checkpoint, Unlocked());
  m.def("remove_checkpoint", remove_checkpoint);
  m.def("init_from_checkpoint", [](Path checkpoint, const std::map<std::string, Variable>& variables) {
    init_from_checkpoint(checkpoint, variables);
  });
  m.def("warm_start", [](const WarmStartSettings& settings) { warm_start(settings); });
}

}  // namespace reckon::python
