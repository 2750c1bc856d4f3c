#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <map>

#include "base/messages.h"
#include "base/pipes.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/version_text.h"
#include "formats/json_string.h"
#include "formats/numbers.h"

namespace reckon::cli {
namespace {

using Command = Arguments::Command;

constexpr int kMostLocalTasks = 256;
constexpr const char* kClusterOptions = "CLUSTER OPTIONS";

std::string check_not_empty(const std::string& value) { return value.empty() ? "it must not be empty" : ""; }

std::string check_assignment(const std::string& value) {
  if (value.find('=') != std::string::npos) return "";
  return fmt::format("write KEY=VALUE, as in train.batch_size=64, not {}", quote(value));
}

std::string check_model_name(const std::string& value) {
  const auto fits_url = [](unsigned char c) { return c >= ' ' && c != '/' && c != ':'; };
  if (std::ranges::all_of(value, fits_url) && is_json_text(value)) return "";
  return fmt::format("it is part of a URL, so it must be text without / or :, not {}", quote(value));
}

std::string check_share(const std::string& value) {
  const double share = parse_double(value).value_or(0);
  return share > 0 && share < 1 ? "" : fmt::format("it is a share between 0 and 1, such as 0.9, not {}", quote(value));
}

std::string check_period(const std::string& value) {
  const double steps = parse_double(value).value_or(0);
  return steps >= 2 && std::isfinite(steps) ? "" : fmt::format("it is 2 steps or more, not {}", quote(value));
}

std::string check_plot_name(const std::string& value) {
  if (value.ends_with(".html") || value.ends_with(".svg")) return "";
  return fmt::format("the name must end in .html or .svg, and is {}", quote(value));
}

std::string check_text_output(const std::string& value) {
  for (const char* ending : {".parquet", ".xlsx", ".xls", ".gz", ".zip", ".tfrecord", ".tfrecords"}) {
    if (value.ends_with(ending)) return fmt::format("the rows are written as CSV or JSON, and not as {}", ending);
  }
  return "";
}

template <class T>
CLI::Option* add(CLI::App& command, const char* name, const char* value_name, T& value, const char* description) {
  CLI::Option* option = command.add_option(name, value, description)->check(check_not_empty)->allow_extra_args(false);
  return name[0] == '-' ? option->option_text(value_name) : option->option_text(" ");
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, Command which, const char* name, const char* description) {
  return *app.add_subcommand(name, description)->group("COMMANDS")->callback([&arguments, which] {
    arguments.command = which;
  });
}

void add_overrides(CLI::App& command, Arguments& arguments) {
  add(command, "--set", "KEY=VALUE", arguments.overrides, "Override a key of the job; VALUE is YAML. May be repeated")
      ->check(check_assignment);
}

void add_shared_options(CLI::App& command, Arguments& arguments, const char* json_description) {
  add_overrides(command, arguments);
  command.add_flag("--json", arguments.json, json_description);
  command.add_flag("-v,--verbose", arguments.verbose, "Also log routine events, such as each checkpoint");
}

void add_trained_folder(CLI::App& command, Arguments& arguments, const char* description = "The model folder") {
  add(command, "DIR", "", arguments.model_dir, description)->required();
  add(command, "--job", "JOB", arguments.job_file, "Use this job file, as for a folder that TensorFlow wrote");
}

// Returns --label.
CLI::Option* add_inference(CLI::App& command, Arguments& arguments, const char* name, const char* description) {
  add(command, name, "", arguments.tables, description)->required()->allow_extra_args();
  InferOptions& options = arguments.inference;
  CLI::Option* label = add(command, "--label", "NAME", options.label, "The table's field to predict");
  add(command, "--eval", "TABLE", options.eval, "Score on this, instead of a fifth of the rows. May be repeated")
      ->needs(label);
  const auto set_task = [&options](const std::string& task) {
    options.task = task == "regression" ? Task::kRegression : Task::kClassification;
  };
  command
      .add_option_function<std::string>("--task", set_task,
                                        "classification or regression; by default as the label suggests")
      ->check(CLI::IsMember({"classification", "regression"}))
      ->option_text("TASK")
      ->needs(label);
  return label;
}

void add_init(CLI::App& app, Arguments& arguments) {
  CLI::App& init = add_command(app, arguments, Command::kInit, "init", "Print a job inferred from a table, to edit");
  init.usage("Usage: reckon init TABLE --label NAME [OPTIONS]")->footer(kInitExamples);
  add_inference(init, arguments, "TABLE", "Delimited text, Parquet or TFRecord; one file or several")->required();
  add_overrides(init, arguments);
}

void add_training_options(CLI::App& command, Arguments& arguments) {
  add_inference(command, arguments, "JOB", "The job file, in YAML, or with --label the table");
  add(command, "--model-dir", "DIR", arguments.model_dir,
      "Where the model is kept. Training resumes from its checkpoint")
      ->required();
  add_shared_options(command, arguments, "Print the results as one JSON object");
  command.add_flag("--profile", arguments.profile, "Print where the time goes, and write a trace to DIR/trace.json");
}

void add_train(CLI::App& app, Arguments& arguments) {
  CLI::App& train =
      add_command(app, arguments, Command::kTrain, "train", "Train on a table or by a job, then evaluate");
  train
      .usage(
          "Usage: reckon train TABLE --label NAME --model-dir DIR [OPTIONS]\n       reckon train JOB --model-dir DIR "
          "[OPTIONS]")
      ->footer(kTrainExamples);
  add_training_options(train, arguments);
}

void add_launch(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, arguments, Command::kLaunch, "launch", "Train in a cluster on this machine");
  command.usage("Usage: reckon launch JOB --model-dir DIR [--workers N] [--ps N] [OPTIONS]")->footer(kLaunchExamples);
  add_training_options(command, arguments);
  LaunchOptions& options = arguments.launch;
  for (CLI::Option* count :
       {add(command, "--workers", "N", options.workers, "Workers beside the chief; 1 by default"),
        add(command, "--ps", "N", options.servers, "Parameter servers; 1 by default. With 0 the chief serves")}) {
    count->check(CLI::Range(0, kMostLocalTasks))->group(kClusterOptions);
  }
  command.add_flag("--evaluator", options.evaluator, "Evaluate in a task of its own")->group(kClusterOptions);
}

// What `launch` was given, apart from the shape of the cluster.
std::vector<std::string> task_command(const CLI::App& launch) {
  std::vector<std::string> words{"train"}, files;
  for (const CLI::Option* option : launch.get_options()) {
    if (option->get_group() == kClusterOptions) continue;
    for (const std::string& value : option->results()) {
      if (option->get_positional()) {
        files.push_back(value);
      } else {
        words.push_back(fmt::format("{}={}", option->get_name(), value));
      }
    }
  }
  words.emplace_back("--");
  for (const std::string& file : files) {
    if (file == "-" || file == kStandardInput || is_pipe(file)) {
      fail<UsageError>("Each task reads {}, so it cannot be a pipe. Save it as a file.", quote(file));
    }
    words.push_back(file);
  }
  return words;
}

void add_evaluate(CLI::App& app, Arguments& arguments) {
  CLI::App& evaluate = add_command(app, arguments, Command::kEvaluate, "evaluate", "Print a trained model's metrics");
  evaluate.usage("Usage: reckon evaluate DIR [--data FILE] [OPTIONS]")->footer(kEvaluateExamples);
  add(evaluate, "--data", "FILE", arguments.data, "A table or a pattern, instead of data.eval. May be repeated");
  add_trained_folder(evaluate, arguments);
  add_shared_options(evaluate, arguments, "Print the metrics as one JSON object");
}

void add_predict(CLI::App& app, Arguments& arguments) {
  CLI::App& predict =
      add_command(app, arguments, Command::kPredict, "predict", "Predict each row of a table, in order");
  predict.usage("Usage: reckon predict DIR --data FILE [OPTIONS]")->footer(kPredictExamples);
  add(predict, "--data", "FILE", arguments.data, "A table, a pattern, or - for standard input. May be repeated")
      ->required();
  add(predict, "--output", "FILE", arguments.output, "Write to this file: CSV, or JSON Lines if it ends in .jsonl")
      ->check(check_text_output);
  add(predict, "--keep", "FIELD", arguments.kept, "Copy this field, such as an id, to the output. May be repeated");
  add(predict, "--signature", "KEY", arguments.signature, "Of an export, instead of the one that suits the file");
  add_trained_folder(predict, arguments, "The model folder, or an export");
  add_shared_options(predict, arguments, "Write JSON Lines instead of CSV");
}

void add_export(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, arguments, Command::kExport, "export", "Write a trained model as a SavedModel");
  command.usage("Usage: reckon export DIR --to BASE [OPTIONS]")->footer(kExportExamples);
  add(command, "--to", "BASE", arguments.export_base, "The folder of numbered exports to add one to")->required();
  add_trained_folder(command, arguments);
  add_shared_options(command, arguments, "Print the path as export_dir in a JSON object");
}

void add_serve(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, arguments, Command::kServe, "serve", "Serve exports with TF Serving's REST API");
  command.usage("Usage: reckon serve BASE --name NAME --port N [OPTIONS]")->footer(kServeExamples);
  serve::Options& options = arguments.server;
  add(command, "BASE", "", options.base, "A folder of numbered exports, one export, or a model folder")->required();
  add(command, "--name", "NAME", options.name, "The model's name in URLs")->required()->check(check_model_name);
  add(command, "--port", "N", options.port, "0 takes any free port")->required()->check(CLI::Range(0, 65535));
  add(command, "--host", "ADDRESS", options.host, "Where to listen: 127.0.0.1 by default, 0.0.0.0 for everywhere");
  add(command, "--max-body-bytes", "N", options.limits.body_bytes, "Refuse a larger request; 32 MiB by default")
      ->check(CLI::Range(int64_t{1}, serve::kMostBodyBytes));
  add(command, "--max-connections", "N", options.limits.connections, "Then the slowest is dropped; 2048 by default")
      ->check(CLI::Range(1, 100'000));
  add(command, "--timeout-ms", "N", options.limits.transfer_ms, "To send a request or take a reply; 30000 by default")
      ->check(CLI::Range(1, 86'400'000));
}

void add_report(CLI::App& app, Arguments& arguments) {
  CLI::App& report =
      add_command(app, arguments, Command::kReport, "report", "Explain a trained model in one HTML page");
  report.usage("Usage: reckon report DIR [--data FILE] [OPTIONS]")->footer(kReportExamples);
  add(report, "--data", "FILE", arguments.data, "A table or a pattern to score, as for evaluate. May be repeated");
  add(report, "--output", "FILE", arguments.output, "Write to this file instead of DIR/report.html");
  add_trained_folder(report, arguments);
  add_shared_options(report, arguments, "Print the path as report in a JSON object");
}

void add_forecast(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      add_command(app, arguments, Command::kForecast, "forecast", "Forecast a time series, with a backtest");
  command.usage("Usage: reckon forecast TABLE --time FIELD --horizon N [OPTIONS]")->footer(kForecastExamples);
  forecast::Request& request = arguments.forecast;
  add(command, "TABLE", "", request.tables, "One file or several, or - for standard input")
      ->required()
      ->allow_extra_args();
  add(command, "--time", "FIELD", request.time,
      "Of dates or numbers; by default the first of dates, or else the first");
  add(command, "--horizon", "N", request.horizon, "How many steps to forecast")
      ->required()
      ->check(CLI::Range(int64_t{1}, forecast::kLongestHorizon));
  add(command, "--value", "FIELD", request.values, "To forecast; by default every field of numbers. May be repeated");
  add(command, "--interval", "SHARE", request.interval, "Between lower and upper; 0.9 by default")->check(check_share);
  add(command, "--period", "STEPS", request.periods, "Of a season, instead of a search. May be repeated")
      ->check(check_period);
  add(command, "--backtest", "N", request.held_out, "Test on so many last steps, instead of a fifth; 0 for none")
      ->check(CLI::NonNegativeNumber);
  using enum timeseries::RepeatedTimes;
  static const std::map<std::string, timeseries::RepeatedTimes> kWays = {
      {"mean", kMean}, {"sum", kSum}, {"last", kLast}, {"refuse", kRefuse}};
  command
      .add_option_function<std::string>(
          "--repeated", [&request](const std::string& way) { request.repeated = kWays.at(way); },
          "For rows of one time: mean (the default), sum, last or refuse")
      ->check(CLI::IsMember(kWays))
      ->option_text("WAY");
  add(command, "--output", "FILE", arguments.output, "Write the forecast there: CSV, or as .json or .jsonl says")
      ->check(check_text_output);
  CLI::Option* plot =
      add(command, "--plot", "FILE", arguments.plot, "Write the plot there, as .html or .svg")->check(check_plot_name);
  command.add_flag("--no-plot", arguments.no_plot, "Write no plot")->excludes(plot);
  add(command, "--set", "KEY=VALUE", arguments.overrides, "How to read the table, as in data.date_order=day_first")
      ->check(check_assignment);
  command.add_flag("--json", arguments.json, "Print the forecast and the backtest as one JSON object");
}

void add_inspect(CLI::App& app, Arguments& arguments) {
  CLI::App& inspect = add_command(app, arguments, Command::kInspect, "inspect", "Describe and check a file or a model");
  inspect.usage("Usage: reckon inspect PATH [--json]")->footer(kInspectExamples);
  add(inspect, "PATH", "", arguments.inspected, "A table, TFRecord, checkpoint, event file or export")->required();
  inspect.add_flag("--json", arguments.json, "Print one JSON object");
}

void add_completion(CLI::App& app, Arguments& arguments) {
  CLI::App& command = add_command(app, arguments, Command::kPrint, "completion", "Print a shell's completion script");
  command.usage("Usage: reckon completion SHELL")->footer(kCompletionExamples);
  const auto write = [&](const std::string& shell) { arguments.text = completion_script(app, shell); };
  command.add_option_function<std::string>("SHELL", write, "bash, zsh or fish")
      ->check(CLI::IsMember({"bash", "zsh", "fish"}))
      ->option_text(" ")
      ->required();
}

// What `train` is given is a job, unless there is a label.
void tell_job_from_tables(Arguments& arguments) {
  if (arguments.tables.empty()) return;
  const std::string first = arguments.tables.front();
  const auto ends_with_one_of = [&](std::initializer_list<const char*> endings) {
    return std::ranges::any_of(endings, [&](const char* ending) { return first.ends_with(ending); });
  };
  if (!arguments.inference.label.empty()) {
    if (!ends_with_one_of({".yaml", ".yml"})) return;
    fail<UsageError>("--label is for a table, and {} is a job. Use --set data.label=NAME.", quote(first));
  }
  if (ends_with_one_of({".csv", ".tsv", ".gz", ".parquet", ".tfrecord", ".tfrecords"})) {
    fail<UsageError>("To train on the table {}, name the field to predict with --label NAME.", quote(first));
  }
  if (arguments.tables.size() > 1) {
    fail<UsageError>("{} is one argument too many. Give one job, and see reckon train --help.",
                     quote(arguments.tables[1]));
  }
  arguments.job_file = first;
  arguments.tables.clear();
}

// CLI11 would first complain that an option is missing, when it is only misspelt.
void refuse_unknown_words(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& command = chosen.empty() ? app : *chosen.front();
  const std::vector<std::string> unknown = app.remaining(/*recurse=*/true);
  if (unknown.empty()) return;

  std::vector<std::string> known;
  if (unknown.front().starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    const std::string option = unknown.front().substr(0, unknown.front().find('='));
    fail<UsageError>("There is no option {} here. {}", quote(option), suggest(option, known));
  }
  if (!chosen.empty()) {
    fail<UsageError>("{} is one argument too many. Put a pattern in quotes, and see reckon {} --help.",
                     quote(unknown.front()), command.get_name());
  }
  for (const CLI::App* other : app.get_subcommands({})) known.push_back(other->get_name());
  fail<UsageError>("There is no command {}. {}", quote(unknown.front()), suggest(unknown.front(), known));
}

}  // namespace

Arguments parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("Reckon trains, evaluates and predicts with models of tables.", "reckon");
  app.usage("Usage: reckon COMMAND [OPTIONS]")->footer(kOverview)->require_subcommand(1);
  app.set_version_flag("--version", version_text, "Print the version, the components and the CPU features in use");
  app.get_formatter()->enable_footer_formatting(false);
  app.get_formatter()->column_width(28);
  add_train(app, arguments);
  add_launch(app, arguments);
  add_init(app, arguments);
  add_evaluate(app, arguments);
  add_predict(app, arguments);
  add_export(app, arguments);
  add_serve(app, arguments);
  add_report(app, arguments);
  add_forecast(app, arguments);
  add_inspect(app, arguments);
  add_completion(app, arguments);

  if (argc < 2) throw UsageError("Give a command, such as train or predict. reckon --help lists them.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return {.text = app.help()};
  } catch (const CLI::CallForVersion&) {
    return {.text = app.version()};
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app);
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    fail<UsageError>("{}. See reckon {}--help.", error.what(), chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  std::ranges::replace(arguments.data, "-", kStandardInput);
  std::ranges::replace(arguments.forecast.tables, "-", kStandardInput);
  tell_job_from_tables(arguments);
  if (arguments.command == Command::kLaunch) arguments.launch.command = task_command(*app.get_subcommand("launch"));
  return arguments;
}

}  // namespace reckon::cli
