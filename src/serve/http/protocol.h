// HTTP/1.1 on one connection. It is all that the rest of the server sees of httplib.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "serve/http/connection.h"

namespace reckon::serve {

struct Request {
  std::string_view method;
  std::string_view path;  ///< Decoded, and without its query.
  std::string body;
};

struct Reply {
  int status = 200;
  std::string body;
  const char* content_type = "application/json";
};

/// Many threads call it at once.
class Service {
 public:
  virtual ~Service() = default;

  virtual Reply answer(Request request) = 0;
  /// Words the reply to a request that cannot be taken, or whose answer cannot be sent.
  virtual Reply refuse(int status, std::string_view reason) = 0;
};

class Protocol {
 public:
  Protocol(Service& service, const Limits& limits) : service_(service), limits_(limits) {}

  /// Answers requests until the connection ends. Many threads may call it at once.
  void converse(Connection& connection);

 private:
  class Conversation;

  Service& service_;
  Limits limits_;
  std::atomic<int64_t> held_bytes_ = 0;
};

}  // namespace reckon::serve
