// Requests and replies between tasks, as bytes. gRPC carries them, from a module that is loaded on first use.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "reckon/distribute/cluster.h"

namespace reckon::distribute {

using Seconds = std::chrono::duration<double>;

/// Of a request or a reply.
inline constexpr size_t kLargestMessage = size_t{1} << 30;
inline constexpr size_t kLongestToken = 1024;

/// No reply came. The request may or may not have been carried out, and a retry may help.
class Unreachable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Serves until it is destroyed. That first lets the replies that are under way go out, for a few seconds at most.
/// It then waits for every call of the handler to return, so release those that block before.
class Listener {
 public:
  virtual ~Listener() = default;
};

/// Called on many threads at once, and may block. It must not throw.
using Handler = std::function<std::string(std::string_view request)>;

/// Listens on `address` and on no other. Warns if that is not loopback and `options` lack TLS. A request
/// with a wrong token never reaches `handler`. Throws IoError if the address is taken or is not this machine's.
std::unique_ptr<Listener> listen(const std::string& address, const ClusterOptions& options, Handler handler);

/// The way to one task. It connects when first used, and again within a fraction of a second of the task coming back.
/// Any thread may use it.
class Channel {
 public:
  virtual ~Channel() = default;

  /// Sends at once. The future throws Unreachable if there is no connection, or no reply within `timeout`. It throws
  /// FailedPrecondition for what no retry will mend: a wrong token, a certificate that is not trusted.
  /// It is deferred: `get` does the waiting, and `wait_for` does none. Dropping it abandons the call.
  virtual std::future<std::string> call(std::string request, Seconds timeout) = 0;
};

std::unique_ptr<Channel> connect(const std::string& address, const ClusterOptions& options);

}  // namespace reckon::distribute
