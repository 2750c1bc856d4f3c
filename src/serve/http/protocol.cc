#include "serve/http/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#define CPPHTTPLIB_ZLIB_SUPPORT
#include <httplib.h>

namespace reckon::serve {
namespace {

std::string lowercase_header(const httplib::Request& request, const std::string& name) {
  std::string value = request.get_header_value(name);
  for (char& letter : value) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return value;
}

// Nothing if it is not a number. One too large to hold is past any limit.
std::optional<uint64_t> length_of(std::string_view digits) {
  uint64_t length = UINT64_MAX;
  const char *begin = digits.data(), *end = begin + digits.size();
  return begin != end && std::from_chars(begin, end, length).ptr == end ? std::optional(length) : std::nullopt;
}

class ClientStream : public httplib::Stream {
 public:
  explicit ClientStream(Connection& connection) : connection_(connection) {}

  /// Reads fail after this many more bytes.
  void allow(int64_t bytes) { allowed_ = bytes; }

  ssize_t read(char* bytes, size_t size) override {
    const ssize_t count = allowed_ == 0 ? -1 : connection_.read({bytes, std::min<size_t>(size, allowed_)});
    if (count <= 0) return -1;  // At 0, httplib would take half a line for a whole one.
    allowed_ -= count;
    return count;
  }
  ssize_t write(const char* bytes, size_t size) override {
    return connection_.write({bytes, size}) ? static_cast<ssize_t>(size) : -1;
  }

  // The connection does all waiting, and keeps its socket to itself.
  [[nodiscard]] bool is_readable() const override { return false; }
  [[nodiscard]] bool wait_readable() const override { return true; }
  [[nodiscard]] bool wait_writable() const override { return true; }
  [[nodiscard]] socket_t socket() const override { return INVALID_SOCKET; }
  [[nodiscard]] time_t duration() const override { return 0; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

 private:
  Connection& connection_;
  int64_t allowed_ = 0;
};

}  // namespace

class Protocol::Conversation : httplib::Server {
 public:
  Conversation(Protocol& protocol, Connection& connection)
      : protocol_(protocol), limits_(protocol.limits_), connection_(connection), stream_(connection) {
    using In = const httplib::Request&;
    using Out = httplib::Response&;
    set_payload_max_length(SIZE_MAX);
    set_expect_100_continue_handler([this](In, Out out) { return has_refused(out) ? out.status : 100; });
    set_pre_routing_handler([this](In in, Out out) {
      if (has_refused(out)) return HandlerResponse::Handled;
      if (in.method == "POST") return HandlerResponse::Unhandled;
      answer(in, {}, out);
      return HandlerResponse::Handled;
    });
    Post("/:any", [this](In in, Out out, const httplib::ContentReader& reader) { receive(in, reader, out); });
    set_error_handler([this](In, Out out) {
      if (!out.body.empty()) return;
      refuse_unreadable(out.status);
      std::ignore = has_refused(out);
    });
    set_post_routing_handler([this](In, Out out) { finish(out); });
  }
  ~Conversation() override { std::ignore = hold(0); }

  void run() {
    const std::function<void(httplib::Request&)> on_head = [this](httplib::Request& in) { examine(in); };
    while (!is_last_) {
      if (!connection_.await_request()) return;
      stream_.allow(kMostHeadBytes);
      bool ignored = false;
      if (!process_request(stream_, "", 0, "", 0, /*close_connection=*/false, ignored, on_head)) return;
      std::ignore = hold(0);
    }
    connection_.linger();
  }

 private:
  struct Refusal {
    int status;
    std::string reason;
  };

  // Judges the head, and takes from it whatever would make httplib interpret the body or the path, or alter the reply.
  void examine(httplib::Request& in) {
    const std::string wish = lowercase_header(in, "Connection");
    is_last_ = in.version == "HTTP/1.0" ? wish != "keep-alive" : wish.find("close") != std::string::npos;
    const bool expects = lowercase_header(in, "Expect") == "100-continue";
    for (const char* name : {"Accept-Encoding", "Content-Type", "Expect", "Upgrade"}) in.headers.erase(name);
    if (expects) in.set_header("Expect", "100-continue");
    if (lowercase_header(in, "Content-Encoding") == "identity") in.headers.erase("Content-Encoding");
    in.ranges.clear();
    path_ = std::exchange(in.path, "/any");

    const bool is_chunked = in.has_header("Transfer-Encoding");
    const std::optional<uint64_t> length = length_of(in.get_header_value("Content-Length", "0"));
    if (!length) {
      refuse(400, "The Content-Length is not a number.");
    } else if (*length > static_cast<uint64_t>(limits_.body_bytes)) {
      refuse_size();
    } else if (is_chunked && lowercase_header(in, "Transfer-Encoding") != "chunked") {
      refuse(501, "The only Transfer-Encoding that is understood is chunked.");
    } else if (in.method != "POST") {
      is_last_ |= is_chunked || *length > 0;  // Its body is not read.
    } else if (!is_chunked && !in.has_header("Content-Length")) {
      refuse(411, "A POST needs a body, with a Content-Length or in chunks.");
    } else {
      stream_.allow(is_chunked ? 2 * limits_.body_bytes + (1 << 20) : static_cast<int64_t>(*length));
    }
  }

  void receive(const httplib::Request& in, const httplib::ContentReader& reader, httplib::Response& out) {
    std::string body;
    const bool is_whole = reader([&](const char* bytes, size_t size) {
      body.append(bytes, size);
      if (std::ssize(body) > limits_.body_bytes) {
        refuse_size();
      } else if (!hold(std::ssize(body))) {
        refuse_load();
      }
      return !refusal_;
    });
    if (!is_whole && !refusal_) refuse_unreadable(out.status, in.has_header("Content-Encoding"));
    if (!has_refused(out)) answer(in, std::move(body), out);
  }

  void answer(const httplib::Request& in, std::string body, httplib::Response& out) {
    connection_.begin_work();
    Reply reply = protocol_.service_.answer({in.method, path_, std::move(body)});
    if (!hold(std::ssize(reply.body))) refuse_load();
    if (!has_refused(out)) send(std::move(reply), out);
  }

  // httplib would end the connection after any error, and leave out the length of a reply that comes early.
  void finish(httplib::Response& out) {
    is_last_ |= connection_.is_draining();
    for (const char* name : {"Accept-Ranges", "Connection", "Content-Length", "Keep-Alive"}) out.headers.erase(name);
    out.set_header("Content-Length", std::to_string(out.body.size()));
    out.set_header("Connection", is_last_ ? "close" : "keep-alive");
    stream_.allow(0);  // Or httplib would go on to read a body that was refused.
    connection_.begin_reply();
  }

  static void send(Reply reply, httplib::Response& out) {
    out.status = reply.status;
    out.set_content(std::move(reply.body), reply.content_type);
  }

  // Counts the bytes that this connection holds among those of all, and says whether there is room for them.
  [[nodiscard]] bool hold(int64_t bytes) {
    if (bytes <= kSmallBytes) bytes = 0;
    const int64_t more = bytes - std::exchange(held_bytes_, bytes);
    if (more == 0) return true;
    const int64_t total = protocol_.held_bytes_ += more;
    return more < 0 || total == bytes || total <= std::max(kMostHeldBytes, 2 * limits_.body_bytes);
  }

  void refuse(int status, std::string reason) {
    refusal_ = {status, std::move(reason)};
    is_last_ = true;
  }
  void refuse_size() {
    refuse(413, fmt::format("The body is larger than the limit of {} bytes. Send fewer rows at a time, or start the "
                            "server with a higher --max-body-bytes.",
                            limits_.body_bytes));
  }
  void refuse_load() { refuse(503, "Too many large requests are in flight. Try again, or send fewer rows at a time."); }
  // `status` is httplib's.
  void refuse_unreadable(int status, bool is_compressed = false) {
    if (connection_.is_late()) {
      refuse(408, fmt::format("The request did not arrive within {} ms{}.", limits_.transfer_ms,
                              connection_.is_draining() ? ", or before the server stopped" : ""));
    } else if (status == 415) {
      refuse(status, "The only Content-Encoding that is understood is gzip.");
    } else if (is_compressed) {
      refuse(status, "The body is damaged, or is not compressed as its Content-Encoding says.");
    } else {
      refuse(status, "The request is not well-formed HTTP/1.1, or its line or headers are too long.");
    }
  }

  // If there is a refusal to send, it becomes the response.
  [[nodiscard]] bool has_refused(httplib::Response& out) {
    if (!refusal_) return false;
    send(protocol_.service_.refuse(refusal_->status, refusal_->reason), out);
    return true;
  }

  Protocol& protocol_;
  const Limits& limits_;
  Connection& connection_;
  ClientStream stream_;
  std::string path_;
  std::optional<Refusal> refusal_;  // It ends the conversation.
  bool is_last_ = false;
  int64_t held_bytes_ = 0;
};

// The rest of this file is hidden, with httplib. The fuzzer calls this from outside the library.
[[gnu::visibility("default")]] void Protocol::converse(Connection& connection) {
  Conversation(*this, connection).run();
}

}  // namespace reckon::serve
