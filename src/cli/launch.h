#pragma once

#include <string>
#include <vector>

namespace reckon::cli {

struct LaunchOptions {
  int workers = 1;  ///< Beside the chief.
  int servers = 1;
  bool evaluator = false;
  std::vector<std::string> command;  ///< The arguments of each task: "train", and the rest.
};

/// Runs a cluster on loopback until it ends, and returns the exit code.
int launch(const LaunchOptions& options);

}  // namespace reckon::cli
