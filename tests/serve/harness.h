// A real `reckon serve` on loopback, and clients that can send it anything at any pace.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "support/scratch.h"

namespace reckon {

/// Waits for it, long enough for a loaded machine.
[[nodiscard]] bool eventually(FunctionRef<bool()> condition);

/// Exports y = `factor` * x, for floats of shape [?].
void export_scaling(const std::string& folder, float factor);

struct HttpReply {
  int status = 0;  ///< 0 if the connection ended first.
  std::string head;
  std::string body;  ///< Without its last line break.

  /// Succeeds if it is a JSON error with that code, which holds each of `parts` once quotes are unescaped.
  [[nodiscard]] testing::AssertionResult is_error(int code, std::initializer_list<std::string_view> parts) const;
};

/// A request for the model "m", where `route` is what follows its name.
std::string post_request(std::string_view route, std::string_view body, std::string_view headers = "");

class HttpClient {
 public:
  explicit HttpClient(int port);
  HttpClient(HttpClient&& other) noexcept;
  ~HttpClient();

  [[nodiscard]] bool is_connected() const { return socket_ >= 0; }
  /// False if the server has gone.
  bool send(std::string_view bytes) const;
  HttpReply receive();
  HttpReply exchange(std::string_view request);

 private:
  [[nodiscard]] bool read_more();

  int socket_;
  std::string unread_;
};

/// Serves `base` as the model "m", on a free port.
class ServerProcess {
 public:
  explicit ServerProcess(const std::string& base, const std::vector<std::string>& options = {});
  ~ServerProcess();
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] std::string out() const { return streams_.read("out"); }
  [[nodiscard]] std::string err() const { return streams_.read("err"); }
  [[nodiscard]] HttpReply get(std::string_view path) const;
  [[nodiscard]] HttpReply post(std::string_view route, std::string_view body) const;

  void signal(int number) const;
  /// -1 if it does not end in time.
  [[nodiscard]] int exit_code();

 private:
  Scratch streams_;
  pid_t process_ = 0;
  int port_ = 0;
};

}  // namespace reckon
