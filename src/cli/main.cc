#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <new>

#include "base/files.h"
#include "base/messages.h"
#include "base/stop_signals.h"
#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/description_format.h"
#include "cli/exit_codes.h"
#include "cli/forecast.h"
#include "cli/launch.h"
#include "cli/outputs.h"
#include "cli/prediction_format.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/results.h"
#include "cli/serve.h"
#include "job/commands.h"
#include "job/infer/infer.h"
#include "reckon/estimator/profiler.h"
#include "saved_model/folder.h"

namespace reckon::cli {
namespace {

job::Request request_of(const Arguments& arguments) {
  return {.model_dir = arguments.model_dir,
          .job_file = arguments.job_file,
          .overrides = arguments.overrides,
          .signature = arguments.signature};
}

int print(const Results& results, const Arguments& arguments) {
  print_result(arguments.json ? format_json(results) : format_table(results));
  return 0;
}

struct Interrupted {
  int64_t global_step;
};

bool is_interrupted() { return DeferredStop::is_pending(); }

// A signal abandons an evaluation, since half of one must not be recorded. Its checkpoint is already saved.
class InterruptHook : public Hook {
 public:
  void after_create_session(RunContext& context) override { after_run(context, {}); }
  void after_run(RunContext& context, const Nest& /*results*/) override {
    if (is_interrupted()) throw Interrupted{context.global_step};
  }
};

int report_stop(int64_t global_step) {
  print_message(fmt::format("Stopped and saved at step {}. Run the same command to go on.", global_step));
  return DeferredStop::exit_code();
}

std::string inferred_job(const Arguments& arguments) {
  InferOptions options = arguments.inference;
  options.overrides = arguments.overrides;
  return job::infer(arguments.tables, options, /*will_train=*/arguments.command == Arguments::Command::kTrain);
}

int train(const Arguments& arguments) {
  const job::Request request = arguments.tables.empty() ? request_of(arguments)
                                                        : job::Request{.model_dir = arguments.model_dir,
                                                                       .job_file = "reckon init",
                                                                       .job_text = inferred_job(arguments)};
  std::optional<JobResult> outcome;
  bool is_chief = false;
  const ProfilerHook profiler({.show_dataflow = false});
  try {
    std::optional<DeferredStop> deferred;
    const auto on_start = [&](const job::Start& start) {
      deferred.emplace();
      is_chief = start.is_chief;
      Hooks hooks = start.is_chief ? Hooks{ProgressHook(start.last_step)} : Hooks();
      if (arguments.profile) hooks.push_back(profiler);
      return hooks;
    };
    outcome = job::train(request, {on_start, {InterruptHook()}, show_evaluation, is_interrupted});
  } catch (const Interrupted& stop) {
    if (is_chief) return report_stop(stop.global_step);
  }
  if (!outcome) {
    if (is_chief && is_interrupted()) print_message("Stopped without saving, since a server was missing.");
    return DeferredStop::exit_code();
  }
  const JobResult& trained = *outcome;
  const TrainResult& result = trained.training;
  if (is_interrupted()) return report_stop(result.global_step);
  if (result.steps == 0 && !result.stopped) {
    notice("{} has finished this job, at step {}. To train on, raise train.max_steps or train.epochs.",
           arguments.model_dir, result.global_step);
  }
  print({trained.evaluation, result, trained.export_dir, trained.best_export_dir, /*report=*/"", profiler.profile()},
        arguments);
  point_to_report(arguments.model_dir);
  return 0;
}

int evaluate(const Arguments& arguments) {
  return print({.evaluation = job::evaluate(request_of(arguments), arguments.data)}, arguments);
}

bool is_part_of_export(const std::string& path) {
  if (!path_exists(path)) return false;
  const std::string folder = parent_folder(absolute_path(path)), name = base_name(folder);
  if (base_name(path) == kTfGraphFile) return true;
  return (name == "variables" || name == kAssetsFolder || name == kExtraFolder) && is_export(parent_folder(folder));
}

void refuse_to_overwrite_input(const Arguments& arguments) {
  const std::string name = base_name(arguments.output);
  if (same_file(parent_folder(arguments.output), arguments.model_dir) &&
      (name == "job.yaml" || name == "checkpoint" || name.starts_with("model.ckpt"))) {
    fail("--output would overwrite the model's own {}. Choose another name.", name);
  }
  if (is_part_of_export(arguments.output)) {
    fail("--output would overwrite {}, which is part of an export. Choose another name.", arguments.output);
  }
  refuse_to_overwrite("--output", arguments.output, arguments.data);
}

int predict(const Arguments& arguments) {
  std::vector<std::string> kept;
  for (const std::string& field : arguments.kept) {
    if (std::ranges::count(kept, field) == 0) kept.push_back(field);
  }
  const std::string& output = arguments.output;
  const Predictions batches = job::predict(request_of(arguments), arguments.data, kept);
  PredictionFormatter formatter(arguments.json || output.ends_with(".jsonl") ? Format::kJsonLines : Format::kCsv, kept);
  refuse_to_overwrite_input(arguments);

  if (is_standard_output(output)) {
    for (const Nest& batch : batches) print_result(formatter.format(batch));
    return 0;
  }
  const DeferredStop deferred;
  AtomicFile file(output);
  for (const Nest& batch : batches) {
    if (is_interrupted()) break;
    file.write(formatter.format(batch));
  }
  if (!is_interrupted()) file.commit();
  return DeferredStop::exit_code();
}

int export_model(const Arguments& arguments) {
  const std::string path = job::export_model(request_of(arguments), arguments.export_base);
  print_result(arguments.json ? format_json(Results{.export_dir = path}) : path + "\n");
  return 0;
}

int describe(const Arguments& arguments) {
  const inspect::Description description = inspect::describe(arguments.inspected);
  print_result(arguments.json ? format_json(description) : format_text(description));
  return 0;
}

int run(const Arguments& arguments) {
  print_library_log(arguments.verbose);
  switch (arguments.command) {
    case Arguments::Command::kInit:
      print_result(inferred_job(arguments));
      break;
    case Arguments::Command::kTrain:
      return train(arguments);
    case Arguments::Command::kLaunch:
      return launch(arguments.launch);
    case Arguments::Command::kEvaluate:
      return evaluate(arguments);
    case Arguments::Command::kPredict:
      // Its output is closed by now, and LibTorch's destructors would take a fifth of a short run.
      std::_Exit(predict(arguments));
    case Arguments::Command::kExport:
      return export_model(arguments);
    case Arguments::Command::kServe:
      return run_serve(arguments.server);
    case Arguments::Command::kReport:
      return write_report(request_of(arguments), arguments);
    case Arguments::Command::kForecast:
      return run_forecast(arguments);
    case Arguments::Command::kInspect:
      return describe(arguments);
    case Arguments::Command::kPrint:
      print_result(arguments.text);
  }
  return 0;
}

int report(std::string_view message, int exit_code) {
  print_message(fmt::format("error: {}", message));
  return exit_code;
}

}  // namespace
}  // namespace reckon::cli

int main(int argc, char** argv) {
  namespace cli = reckon::cli;
  reckon::handle_stop_signals();
  // A closed pipe, or a file past the system's limit, only fails the write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return cli::run(cli::parse_arguments(argc, argv));
  } catch (const cli::OutputClosed&) {
    return 0;
  } catch (const reckon::Stopped&) {
    cli::print_message("Stopped while waiting for input.");
    return reckon::DeferredStop::exit_code();
  } catch (const cli::UsageError& error) {
    return cli::report(error.what(), cli::kWrongUsage);
  } catch (const reckon::PeerLost& error) {
    return cli::report(error.what(), cli::kPeerLost);
  } catch (const std::bad_alloc&) {
    return cli::report("Out of memory. Lower the batch size, the shuffle buffer or the model's size.", cli::kBadInput);
  } catch (const std::exception& error) {
    return cli::report(error.what(), cli::kBadInput);
  }
}
