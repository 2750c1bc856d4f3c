#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "base/function_ref.h"
#include "serve/http/connection.h"

namespace reckon::serve {

/// Accepts connections, and gives each a thread of its own, so that none waits for another. httplib's own listener has
/// a fixed pool, in which every idle connection holds a thread.
class Listener {
 public:
  /// Port 0 is any free one. Throws IoError, or InvalidArgument for a host that is not this machine.
  Listener(const std::string& host, int port, const Limits& limits);

  /// "127.0.0.1:8501" or "[::1]:8501".
  [[nodiscard]] std::string address() const;
  [[nodiscard]] int64_t connections() const;

  /// Calls `converse` for each connection until `should_stop`, and then waits for those calls to return.
  void run(FunctionRef<void(Connection&)> converse, FunctionRef<bool()> should_stop);

 private:
  struct Client {
    Client(Descriptor socket, const Limits& limits, const Drain& drain)
        : connection(std::move(socket), limits, drain) {}

    Connection connection;
    std::thread thread;
  };

  [[nodiscard]] bool accept_one(FunctionRef<void(Connection&)> converse);
  void attend(std::list<Client>::iterator client, FunctionRef<void(Connection&)> converse);
  void make_room();

  Limits limits_;
  Descriptor socket_;
  Drain drain_;
  mutable std::mutex mutex_;
  std::condition_variable client_left_;
  std::list<Client> clients_;  // Guarded by mutex_.
  std::thread last_to_leave_;  // Guarded by mutex_. Each thread that ends joins the one before it.
};

}  // namespace reckon::serve
