// What an Estimator is made of: its config, its warm start, and what its model function returns.
#include "casters.h"
#include "reckon/checkpoint/warm_start.h"
#include "reckon/estimator/mirrored_strategy.h"

namespace reckon::python {
namespace {

using Build = std::function<EstimatorSpec(const Nest& features, const Nest& labels, Mode mode)>;

void bind_config(nb::module_& m) {
  nb::class_<MirroredStrategy>(m, "MirroredStrategy")
      .def(nb::init<std::vector<std::string>>())
      .def_prop_ro("num_replicas_in_sync", &MirroredStrategy::num_replicas_in_sync);

  nb::class_<RunConfig>(m, "RunConfig")
      .def(nb::init<>())
      .def_rw("model_dir", &RunConfig::model_dir)
      .def_rw("tf_random_seed", &RunConfig::tf_random_seed)
      .def_rw("save_summary_steps", &RunConfig::save_summary_steps)
      .def_rw("save_checkpoints_steps", &RunConfig::save_checkpoints_steps)
      .def_rw("save_checkpoints_secs", &RunConfig::save_checkpoints_secs)
      .def_rw("keep_checkpoint_max", &RunConfig::keep_checkpoint_max)
      .def_rw("keep_checkpoint_every_n_hours", &RunConfig::keep_checkpoint_every_n_hours)
      .def_rw("log_step_count_steps", &RunConfig::log_step_count_steps)
      .def_rw("threads", &RunConfig::threads)
      .def_rw("session_config", &RunConfig::session_config)
      .def("mirror_training", [](RunConfig& self, const MirroredStrategy& how) { self.train_distribute = how; })
      .def("mirror_evaluation", [](RunConfig& self, const MirroredStrategy& how) { self.eval_distribute = how; })
      .def("set_cluster_sync", [](RunConfig& self, bool sync) { self.cluster.sync = sync; })
      .def("set_cluster_timeout", [](RunConfig& self, double secs) { self.cluster.timeout_secs = secs; })
      .def("check", [](const RunConfig& self) { std::ignore = self.replace({}); })
      .def("task_type", &RunConfig::task_type)
      .def("task_id", &RunConfig::task_id)
      .def("is_chief", &RunConfig::is_chief)
      .def("num_worker_replicas", &RunConfig::num_worker_replicas)
      .def("num_ps_replicas", &RunConfig::num_ps_replicas)
      .def("worker_rank", &RunConfig::worker_rank)
      .def("global_id_in_cluster", &RunConfig::global_id_in_cluster)
      .def("cluster_spec", &RunConfig::cluster_spec)
      .def("master", &RunConfig::master);
}

void bind_warm_start(nb::module_& m) {
  nb::class_<VocabInfo>(m, "VocabInfo")
      .def(nb::init<std::string, int64_t, int64_t, std::string, int64_t, decltype(VocabInfo::backup_initializer),
                    int64_t>());

  using Choice = std::optional<std::variant<std::string, std::vector<std::string>, Variables>>;
  nb::class_<WarmStartSettings>(m, "WarmStartSettings")
      .def("__init__", [](WarmStartSettings* self, std::string checkpoint, const Choice& choice,
                          std::map<std::string, VocabInfo> vocabularies, std::map<std::string, std::string> old_names) {
        VarsToWarmStart chosen = std::nullopt;
        if (choice) std::visit([&](const auto& given) { chosen.choice = given; }, *choice);
        new (self) WarmStartSettings{std::move(checkpoint), chosen, std::move(vocabularies), std::move(old_names)};
      });
}

void bind_spec(nb::module_& m) {
  nb::class_<ClassificationOutput>(m, "ClassificationOutput")
      .def(nb::init<Tensor, Tensor>())
      .def_ro("scores", &ClassificationOutput::scores)
      .def_ro("classes", &ClassificationOutput::classes);
  nb::class_<RegressionOutput>(m, "RegressionOutput").def(nb::init<Tensor>()).def_ro("value", &RegressionOutput::value);
  nb::class_<PredictOutput>(m, "PredictOutput").def(nb::init<Nest>()).def_ro("outputs", &PredictOutput::outputs);

  nb::class_<Scaffold>(m, "Scaffold")
      .def("__init__", [](Scaffold* self, Tensor init_op, Feeds feeds, const std::optional<nb::callable>& init_fn,
                          Tensor local_init_op, Tensor summary_op, std::optional<Saver> saver) {
        new (self) Scaffold{std::move(init_op),       std::move(feeds),      nullptr,
                            std::move(local_init_op), std::move(summary_op), std::move(saver)};
        if (!init_fn) return;
        self->init_fn = [function = Borrowed(*init_fn)](const Session& session) {
          const InPython locked;
          function.get()(Held<Session>(session));
        };
      });

  nb::class_<EstimatorSpec>(m, "EstimatorSpec")
      .def(nb::init<>())
      .def_rw("predictions", &EstimatorSpec::predictions)
      .def_rw("loss", &EstimatorSpec::loss)
      .def_rw("train_op", &EstimatorSpec::train_op)
      .def_rw("eval_metric_ops", &EstimatorSpec::eval_metric_ops, nb::rv_policy::copy)
      .def_rw("export_outputs", &EstimatorSpec::export_outputs, nb::rv_policy::copy)
      .def_rw("training_chief_hooks", &EstimatorSpec::training_chief_hooks)
      .def_rw("training_hooks", &EstimatorSpec::training_hooks)
      .def_rw("scaffold", &EstimatorSpec::scaffold)
      .def_rw("evaluation_hooks", &EstimatorSpec::evaluation_hooks)
      .def_rw("prediction_hooks", &EstimatorSpec::prediction_hooks);
}

}  // namespace

void bind_model_fn(nb::module_& m) {
  nb::enum_<Mode>(m, "Mode").value("train", Mode::kTrain).value("eval", Mode::kEval).value("infer", Mode::kPredict);
  bind_config(m);
  bind_warm_start(m);
  bind_spec(m);
  m.def("call_replicated",
        [](Build build, std::vector<std::string> devices, const Nest& features, const Nest& labels, Mode mode) {
          return replicate_model_fn(std::move(build), {std::move(devices)})(features, labels, mode);
        });
}

}  // namespace reckon::python
