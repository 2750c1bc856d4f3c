#pragma once

#include <string>
#include <vector>

namespace reckon {

/// The "cluster" of a TF_CONFIG on loopback, with a free port for each task: {"chief", "worker", "worker", "ps"}.
std::string loopback_cluster(const std::vector<std::string>& tasks);

/// Shell functions for a folder in which `run_task` is a function or command:
///   start TYPE INDEX [ARGS]  runs it in the background under that TF_CONFIG, into TYPEINDEX.out and TYPEINDEX.err
///   finish NAME [CODE]       waits for it, and fails unless it exits with that code, by default 0
///   stop NAME [SIGNAL]       kills it
///   await COMMAND...         waits until the command succeeds
/// What is still running when the script ends is killed. If the script fails, it prints all logs.
std::string cluster_script(const std::string& cluster, const std::string& body);

}  // namespace reckon
