#include "base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "base/environment.h"

namespace reckon {
namespace {

// Nothing if the file is missing or says "max".
std::optional<int64_t> first_number(const char* path) {
  int64_t number = 0;
  return std::ifstream(path) >> number ? std::optional(number) : std::nullopt;
}

// The bytes of a line such as "MemAvailable:  123 kB".
std::optional<int64_t> proc_bytes(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return std::stoll(line.substr(key.size())) * 1024;
  }
  return std::nullopt;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

int usable_cores() {
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  int64_t quota = 0, period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  // Set by a launcher that puts several tasks on one machine.
  if (const int64_t share = std::strtol(environment_variable("RECKON_CORES").c_str(), nullptr, 10); share > 0) {
    cores = std::min(cores, share);
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

int64_t usable_memory() {
  const auto in_use = [](const char* key) { return proc_bytes("/proc/self/status", key).value_or(0); };
  int64_t bytes = proc_bytes("/proc/meminfo", "MemAvailable:").value_or(std::numeric_limits<int64_t>::max());
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (const auto limit = first_number(path)) bytes = std::min(bytes, *limit - in_use("RssAnon:"));
  }
  for (const auto& [resource, key] : {std::pair{RLIMIT_AS, "VmSize:"}, std::pair{RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      bytes = std::min(bytes, static_cast<int64_t>(limit.rlim_cur) - in_use(key));
    }
  }
  return std::max<int64_t>(bytes, 0);
}

}  // namespace reckon
