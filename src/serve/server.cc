#include "serve/server.h"

#include <fmt/format.h>

#include <condition_variable>
#include <thread>

#include "serve/routes.h"

namespace reckon::serve {
namespace {

constexpr std::chrono::milliseconds kRefreshPeriod{250};

void watch(const std::stop_token& stop, Versions& versions) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  while (!never.wait_for(lock, stop, kRefreshPeriod, [&] { return stop.stop_requested(); })) versions.refresh();
}

}  // namespace

void run_server(const Options& options, FunctionRef<void(const std::string& url, int64_t version)> on_ready,
                FunctionRef<bool()> should_stop) {
  Versions versions(options.base);  // First, so that whoever can connect can also be answered.
  Listener listener(options.host, options.port, options.limits);
  Routes routes(options.name, versions, listener);
  Protocol protocol(routes, options.limits);
  on_ready(fmt::format("http://{}/v1/models/{}", listener.address(), options.name), versions.current()->number);
  const std::jthread watcher(watch, std::ref(versions));
  listener.run([&](Connection& connection) { protocol.converse(connection); }, should_stop);
}

}  // namespace reckon::serve
