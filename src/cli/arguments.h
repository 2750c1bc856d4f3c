#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "cli/launch.h"
#include "job/forecast/request.h"
#include "reckon/job/jobs.h"
#include "serve/server.h"

namespace reckon::cli {

struct Arguments {
  enum class Command {
    kPrint,
    kInit,
    kTrain,
    kLaunch,
    kEvaluate,
    kPredict,
    kExport,
    kServe,
    kReport,
    kForecast,
    kInspect
  };

  Command command = Command::kPrint;
  std::string text;  ///< For kPrint: the help, the version or a completion script.
  std::string job_file;
  std::vector<std::string> tables;  ///< To infer a job from, in place of `job_file`.
  InferOptions inference;           ///< Without the overrides.
  std::string model_dir;
  std::vector<std::string> overrides;
  std::vector<std::string> data;
  std::string output;
  std::vector<std::string> kept;
  std::string signature;
  std::string export_base;
  std::string inspected;
  std::string plot;
  bool no_plot = false;
  bool json = false;
  bool profile = false;
  bool verbose = false;
  serve::Options server;
  LaunchOptions launch;
  forecast::Request forecast;  ///< Without the overrides.
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws UsageError.
Arguments parse_arguments(int argc, const char* const* argv);

}  // namespace reckon::cli
