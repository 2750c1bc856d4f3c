// The Estimator's calls, and its exports.
#include "casters.h"
#include "interruption.h"
#include "reckon/estimator/binding.h"
#include "reckon/estimator/training.h"
#include "reckon/saved_model/predictor.h"
#include "reckon/saved_model/simple_save.h"
#include "reckon/saved_model/text_graph.h"

namespace reckon::python {
namespace {

using Steps = std::optional<int64_t>;
using Files = std::map<std::string, std::string>;
using Read = std::function<Nest()>;
using Build = std::function<EstimatorSpec(const Nest& features, const Nest& labels, Mode mode)>;
using AnyExporter = Shared<Exporter>;

Hooks behind(const Shared<Hook>& first, Hooks hooks) {
  hooks.insert(hooks.begin(), first);
  return hooks;
}

class Batches {
 public:
  explicit Batches(Predictions predictions) : predictions_(std::move(predictions)) {}

  std::optional<Tensors> next() {
    if (position_) {
      ++*position_;
    } else {
      position_ = predictions_.begin();
    }
    return *position_ == Predictions::end() ? std::nullopt : std::optional((*position_)->flatten());
  }

 private:
  Predictions predictions_;
  std::optional<NestIterator> position_;
};

class PythonExporter : public Exporter {
 public:
  using Export = std::function<void(std::string, std::string, EvaluateResult, bool)>;
  PythonExporter(std::string name, Export call) : Exporter(std::move(name)), call_(std::move(call)) {}

  std::optional<std::string> export_model(const Estimator&, const std::string& folder, const std::string& checkpoint,
                                          const EvaluateResult& result, bool is_final) override {
    call_(folder, checkpoint, result, is_final);
    return std::nullopt;
  }

 private:
  Export call_;
};

void train(const Estimator& self, Read read, const Hooks& hooks, Steps steps, Steps max_steps, Listeners listeners) {
  Interruption::watching([&](const Shared<Hook>& watch) {
    return self.train(std::move(read), {behind(watch, hooks), steps, max_steps, std::move(listeners)});
  });
}

EvaluateResult evaluate(const Estimator& self, Read read, Steps steps, const Hooks& hooks, std::string checkpoint,
                        std::string name) {
  return Interruption::watching([&](const Shared<Hook>& watch) {
    return self.evaluate(std::move(read), {steps, behind(watch, hooks), std::move(checkpoint), std::move(name)});
  });
}

auto run_specs(const Estimator& self, TrainSpec train_spec, EvalSpec eval_spec) {
  const TrainAndEvaluateResult result = Interruption::watching([&](const Shared<Hook>& watch) {
    train_spec.hooks = behind(watch, train_spec.hooks);
    eval_spec.hooks = behind(watch, eval_spec.hooks);
    return train_and_evaluate(self, train_spec, eval_spec);
  });
  return std::pair(result.history.empty() ? std::nullopt : std::optional(result.evaluation), result.export_results);
}

class TextExporter : public Exporter {
 public:
  explicit TextExporter(AnyExporter inner) : Exporter(inner->name()), inner_(std::move(inner)) {}

  void begin(const Estimator& estimator, const std::string& folder, const std::string& eval_name) override {
    inner_->begin(estimator, folder, eval_name);
  }
  std::optional<std::string> export_model(const Estimator& estimator, const std::string& folder,
                                          const std::string& checkpoint, const EvaluateResult& result,
                                          bool is_final) override {
    std::optional<std::string> made = inner_->export_model(estimator, folder, checkpoint, result, is_final);
    if (made) write_text_graph(*made);
    return made;
  }

 private:
  AnyExporter inner_;
};

void bind_exporters(nb::module_& m) {
  m.def("write_text_graph", write_text_graph, Unlocked());
  nb::class_<AnyExporter>(m, "Exporter")
      .def("also_as_text", [](const AnyExporter& self) -> AnyExporter { return TextExporter(self); })
      .def_static("of",
                  [](std::string name, PythonExporter::Export call) -> AnyExporter {
                    return PythonExporter(std::move(name), std::move(call));
                  })
      .def_static("best",
                  [](std::string name, ServingInputReceiverFn receive, CompareFn compare, Files extra,
                     Steps keep) -> AnyExporter {
                    return BestExporter(std::move(name), std::move(receive),
                                        {std::move(compare), std::move(extra), keep});
                  })
      .def_static("latest",
                  [](std::string name, ServingInputReceiverFn receive, Files extra, Steps keep) -> AnyExporter {
                    return LatestExporter(std::move(name), std::move(receive), {std::move(extra), keep});
                  })
      .def_static("final",
                  [](std::string name, ServingInputReceiverFn receive, Files extra) -> AnyExporter {
                    return FinalExporter(std::move(name), std::move(receive), {std::move(extra)});
                  })
      .def(
          "export_model",
          [](const AnyExporter& self, const Estimator& estimator, const std::string& folder,
             const std::string& checkpoint, const EvaluateResult& result,
             bool is_final) { return self->export_model(estimator, folder, checkpoint, result, is_final); },
          Unlocked());
}

void bind_saved_model(nb::module_& m) {
  nb::class_<ServingInputReceiver>(m, "ServingInputReceiver").def(nb::init<Nest, Nest, std::map<std::string, Nest>>());
  nb::class_<TensorInfo>(m, "TensorInfo")
      .def_ro("name", &TensorInfo::name)
      .def_ro("dtype", &TensorInfo::dtype)
      .def_ro("shape", &TensorInfo::shape);
  nb::class_<SignatureDef>(m, "SignatureDef")
      .def_ro("method_name", &SignatureDef::method_name)
      .def_ro("inputs", &SignatureDef::inputs, nb::rv_policy::copy)
      .def_ro("outputs", &SignatureDef::outputs, nb::rv_policy::copy);
  nb::class_<Predictor>(m, "Predictor")
      .def(nb::init<std::string>(), Unlocked())
      .def("predict", &Predictor::predict, Unlocked())
      .def("signatures", &Predictor::signatures, nb::rv_policy::copy);
  m.def(
      "simple_save",
      [](const Held<Session>& session, const std::string& folder, const Nest& inputs, const Nest& outputs) {
        simple_save(*session, folder, inputs, outputs);
      },
      Unlocked());
}

}  // namespace

void bind_estimator(nb::module_& m) {
  bind_saved_model(m);
  nb::class_<EvaluateResult>(m, "EvaluateResult")
      .def(nb::init<std::map<std::string, double>, int64_t>())
      .def_ro("metrics", &EvaluateResult::metrics)
      .def_ro("global_step", &EvaluateResult::global_step)
      .def_ro("tensors", &EvaluateResult::tensors);
  nb::class_<Held<Batches>>(m, "PredictedBatches")
      .def("next", [](const Held<Batches>& self) { return self->next(); }, UnlockedForLong());
  nb::class_<TrainSpec>(m, "TrainSpec").def(nb::init<Read, Steps, Hooks, Listeners>());
  bind_exporters(m);
  nb::class_<EvalSpec>(m, "EvalSpec")
      .def(nb::init<Read, Steps, std::string, Hooks, std::vector<AnyExporter>, double, double>());

  nb::class_<Estimator>(m, "Estimator")
      .def("__init__",
           [](Estimator* self, Build build, RunConfig config, std::optional<WarmStartSettings> warm_start) {
             EstimatorOptions options{.config = std::move(config)};
             options.warm_start_from.settings = std::move(warm_start);
             binding::be_as_lenient_as_tensorflow(*new (self) Estimator(std::move(build), std::move(options)));
           })
      .def_prop_ro("model_dir", &Estimator::model_dir)
      .def("train", train, Unlocked())
      .def("evaluate", evaluate, Unlocked())
      .def("train_and_evaluate", run_specs, Unlocked())
      .def("predict",
           [](const Estimator& self, Read read, Hooks hooks, std::string checkpoint) {
             return Held<Batches>(Batches(self.predict(std::move(read), {.hooks = std::move(hooks),
                                                                         .checkpoint_path = std::move(checkpoint),
                                                                         .yield_single_examples = false})));
           })
      .def(
          "export_saved_model",
          [](const Estimator& self, const std::string& base, const ServingInputReceiverFn& receive, Files extra,
             std::string checkpoint) {
            return self.export_saved_model(base, receive, {std::move(extra), std::move(checkpoint)});
          },
          Unlocked())
      .def("latest_checkpoint", &Estimator::latest_checkpoint)
      .def("get_variable_names", &Estimator::get_variable_names, Unlocked())
      .def("get_variable_value", &Estimator::get_variable_value, Unlocked());
}

}  // namespace reckon::python
