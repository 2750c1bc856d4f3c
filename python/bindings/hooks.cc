// Hooks and listeners: the ready-made ones, and those that call Python's.
#include "reckon/estimator/hooks.h"

#include "casters.h"
#include "interruption.h"
#include "reckon/estimator/early_stopping.h"
#include "reckon/estimator/tpu_estimator.h"

namespace reckon::python {
namespace {

using AnyHook = Shared<Hook>;
using Steps = std::optional<int64_t>;
using Seconds = std::optional<double>;
using Writer = std::optional<summary::FileWriter>;

template <class Result = void, class... Args>
Result call_method(const Borrowed& object, const char* name, Args&&... args) {
  const InPython locked;
  return nb::cast<Result>(object.get().attr(name)(std::forward<Args>(args)...));
}

class PythonHook : public Hook {
 public:
  PythonHook(nb::handle driver, int64_t every_steps) : driver_(driver), every_steps_(every_steps) {}

  void begin() override { call_method(driver_, "begin"); }
  void after_create_session(RunContext& context) override {
    call_method(driver_, "after_create_session", Held<Session>(context.session));
  }
  [[nodiscard]] Due next_due(const RunContext& context) const override {
    return every_steps_ > 0 ? Due{.step = context.steps + every_steps_} : Due();
  }
  Nest before_run(RunContext& context) override {
    std::pair<Tensors, Feeds> wanted;
    stop_if_interrupted(context, [&] { wanted = call_method<std::pair<Tensors, Feeds>>(driver_, "before_run"); });
    for (auto& [tensor, value] : wanted.second) context.feed(std::move(tensor), std::move(value));
    return wanted.first;
  }
  void after_run(RunContext& context, const Nest& results) override {
    stop_if_interrupted(context, [&] {
      if (!call_method<bool>(driver_, "after_run", results.flatten())) return;
      context.request_stop();
      context.has_reached_limit = true;  // So that, as in TF, the next call starts its input anew.
    });
  }
  void end(RunContext&) override { call_method(driver_, "end"); }

 private:
  // With a hook that runs in each step, this is where Ctrl-C comes up.
  static void stop_if_interrupted(RunContext& context, const auto& call) {
    try {
      call();
    } catch (const nb::python_error& error) {
      const InPython locked;
      const bool can_wait = context.mode == Mode::kTrain && error.matches(PyExc_KeyboardInterrupt);
      if (!can_wait || !Interruption::keep_current_exception()) throw;
      context.request_stop();
    }
  }

  Borrowed driver_;
  int64_t every_steps_;
};

// Stands for a hook that can only be made once the graph is built.
class LateHook : public Hook {
 public:
  explicit LateHook(std::function<AnyHook()> make) : make_(std::move(make)) {}

  void begin() override { (made_ = make_())->begin(); }
  void after_create_session(RunContext& context) override { made_->after_create_session(context); }
  [[nodiscard]] Due next_due(const RunContext& context) const override { return made_->next_due(context); }
  Nest before_run(RunContext& context) override { return made_->before_run(context); }
  void after_run(RunContext& context, const Nest& results) override { made_->after_run(context, results); }
  void end(RunContext& context) override { made_->end(context); }

 private:
  std::function<AnyHook()> make_;
  AnyHook made_ = static_cast<Hook*>(nullptr);
};

class PythonListener : public CheckpointSaverListener {
 public:
  explicit PythonListener(nb::handle driver) : driver_(driver) {}

  void begin() override { call_method(driver_, "begin"); }
  void before_save(Session& session, int64_t global_step) override {
    const Interruption::Shield shield;
    call_method(driver_, "before_save", Held<Session>(session), global_step);
  }
  bool after_save(Session& session, int64_t global_step) override {
    return call_method<bool>(driver_, "after_save", Held<Session>(session), global_step);
  }
  void end(Session& session, int64_t global_step) override {
    call_method(driver_, "end", Held<Session>(session), global_step);
  }

 private:
  Borrowed driver_;
};

void bind_ready_made(nb::module_& m) {
  m.def("logging_tensor_hook",
        [](const std::vector<std::pair<std::string, Tensor>>& tensors, Steps steps, Seconds secs, bool at_end,
           std::function<std::string(const Nest&)> formatter) -> AnyHook {
          std::vector<LoggedTensor> logged;
          logged.reserve(tensors.size());
          for (const auto& [label, tensor] : tensors) logged.emplace_back(label, tensor);
          return LoggingTensorHook(std::move(logged), {steps, secs, at_end, std::move(formatter)});
        });
  m.def("summary_saver_hook", [](Steps steps, Seconds secs, std::string folder, Writer writer, Tensor op) -> AnyHook {
    return SummarySaverHook({steps, secs, std::move(folder), std::move(writer), std::move(op)});
  });
  m.def("step_counter_hook", [](Steps steps, Seconds secs, std::string folder, Writer writer) -> AnyHook {
    return StepCounterHook({steps, secs, std::move(folder), std::move(writer)});
  });
  m.def("checkpoint_saver_hook",
        [](std::string folder, Seconds secs, Steps steps, std::optional<Saver> saver, std::string basename,
           Listeners listeners) -> AnyHook {
          return CheckpointSaverHook(std::move(folder),
                                     {secs, steps, std::move(saver), std::move(basename), std::move(listeners)});
        });
  m.def("stop_at_step_hook", [](Steps count, Steps last) -> AnyHook { return StopAtStepHook({count, last}); });
  m.def("nan_tensor_hook", [](Tensor loss, bool fails) -> AnyHook { return NanTensorHook(std::move(loss), {fails}); });
  m.def("host_call_hook", [](const Nest& ops) {
    return tpu::TPUEstimatorSpec{.host_call = {std::identity(), ops}}.as_estimator_spec().training_hooks.at(0);
  });
}

void bind_early_stopping(nb::module_& m) {
  nb::class_<EarlyStoppingOptions>(m, "EarlyStoppingOptions").def(nb::init<std::string, int64_t, Seconds, Steps>());
  m.def("stop_if_higher_hook", stop_if_higher_hook);
  m.def("stop_if_lower_hook", stop_if_lower_hook);
  m.def("stop_if_no_increase_hook", stop_if_no_increase_hook);
  m.def("stop_if_no_decrease_hook", stop_if_no_decrease_hook);
  m.def("make_early_stopping_hook",
        [](const Estimator& estimator, std::function<bool()> should_stop, Seconds secs, Steps steps) {
          return make_early_stopping_hook(estimator, std::move(should_stop), {secs, steps});
        });
}

}  // namespace

void bind_hooks(nb::module_& m) {
  nb::class_<AnyHook>(m, "Hook")
      .def_static("of",
                  [](nb::handle driver, int64_t every_steps) -> AnyHook { return PythonHook(driver, every_steps); })
      .def_static("late", [](std::function<AnyHook()> make) -> AnyHook { return LateHook(std::move(make)); });
  nb::class_<Listeners::value_type>(m, "Listener").def_static("of", [](nb::handle driver) -> Listeners::value_type {
    return PythonListener(driver);
  });
  bind_ready_made(m);
  bind_early_stopping(m);
}

}  // namespace reckon::python
