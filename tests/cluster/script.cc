#include "cluster/script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <netinet/in.h>
#include <unistd.h>

#include <map>
#include <stdexcept>

namespace reckon {
namespace {

constexpr std::string_view kFunctions = R"(
declare -A pids
start() {
  local name=$1$2 task="\"task\": {\"type\": \"$1\", \"index\": $2}"
  shift 2
  TF_CONFIG="{${config:-\"cluster\": $cluster}, $task}" run_task "$@" >"$name.out" 2>>"$name.err" &
  pids[$name]=$!
}
await() {
  for ((tries = 0; tries < 6000; ++tries)); do
    if "$@" >/dev/null 2>&1; then return; fi
    sleep 0.02
  done
  echo "never happened: $*" >&2
  return 1
}
has_exited() { ! kill -0 "$1"; }
finish() {
  local code=0
  await has_exited "${pids[$1]}"
  wait "${pids[$1]}" || code=$?
  unset "pids[$1]"
  ((code == ${2:-0})) || { echo "$1 exited with $code" >&2; return 1; }
}
stop() {
  kill "-${2:-KILL}" "${pids[$1]}"
  finish "$1" $((128 + $(kill -l "${2:-KILL}"))) 2>/dev/null
}
clean_up() {
  local code=$?
  for pid in "${pids[@]}"; do kill -KILL "$pid" 2>/dev/null || true; done
  wait 2>/dev/null
  if declare -F tear_down >/dev/null; then tear_down; fi
  if ((code != 0)); then tail -n 30 ./*.err >&2; fi
}
trap clean_up EXIT
)";

// The socket stays open, so that the next port is another.
int free_port(std::vector<int>& sockets) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int held = sockets.emplace_back(socket(AF_INET, SOCK_STREAM, 0));
  if (held < 0 || bind(held, generic, size) != 0 || getsockname(held, generic, &size) != 0) {
    throw std::runtime_error("There is no free port.");
  }
  return ntohs(address.sin_port);
}

}  // namespace

std::string loopback_cluster(const std::vector<std::string>& tasks) {
  std::vector<int> sockets;
  std::map<std::string, std::vector<std::string>> addresses;
  for (const std::string& type : tasks) addresses[type].push_back(fmt::format("\"127.0.0.1:{}\"", free_port(sockets)));
  for (const int held : sockets) close(held);
  std::vector<std::string> jobs;
  jobs.reserve(addresses.size());
  for (const auto& [type, list] : addresses) jobs.push_back(fmt::format("\"{}\": [{}]", type, fmt::join(list, ", ")));
  return fmt::format("{{{}}}", fmt::join(jobs, ", "));
}

std::string cluster_script(const std::string& cluster, const std::string& body) {
  return fmt::format("cluster='{}'\n{}\n{}", cluster, kFunctions, body);
}

}  // namespace reckon
