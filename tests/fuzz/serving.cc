// What a client sends to `reckon serve`: the body of a call, and all the bytes of a connection.
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "base/files.h"
#include "base/messages.h"
#include "formats/compressed_file.h"
#include "fuzz/target.h"
#include "job/commands.h"
#include "serve/routes.h"
#include "support/scratch.h"

namespace reckon::fuzz {
namespace {

constexpr serve::Limits kLimits{.body_bytes = 1 << 16, .transfer_ms = 100};

// The export of one of the jobs in tests/job/, as the model "m". Its listener never accepts.
struct Served {
  explicit Served(const std::string& name)
      : versions(
            job::train({folder.path(), join_path(RECKON_SOURCE_DIR "/tests/job", name + "/job.yaml")})->export_dir) {}

  Scratch folder;
  serve::Versions versions;
  serve::Listener listener{"127.0.0.1", 0, kLimits};
  serve::Routes routes{"m", versions, listener};
};

serve::Routes& routes_of(size_t model) {
  static std::array<Served, 2> models{Served("every_type"), Served("every_column")};
  return models.at(model).routes;
}

enum Call : uint8_t { kPredict, kClassify, kRegress };

void answer_call(std::string_view input) {
  constexpr std::array kPaths{"/v1/models/m:predict", "/v1/models/m:classify", "/v1/models/m:regress"};
  serve::Routes& routes = routes_of(take_choice(input, 2));
  const char* path = kPaths[take_choice(input, kPaths.size())];
  const serve::Reply reply = routes.answer({"POST", path, std::string(input)});
  require(reply.status < 500, "a fault is the request's, unlike " + reply.body);
  if (reply.status != 200) fail("{}", reply.body);
}

constexpr std::string_view kExample = R"({"examples": [{"member": "yes", "price": 3.5}]})";

Inputs calls() {
  const auto call = [](char model, Call kind, std::string_view body) {
    return std::string{model, static_cast<char>(kind)}.append(body);
  };
  return {
      call(0, kClassify, kExample),
      call(0, kRegress, R"({"signature_name": "regression", "context": {"size": {"b64": "MQ=="}}, "examples": [{}]})"),
      call(0, kPredict, R"({"instances": [{"b64": "ChIKEAoFcHJpY2USBxIFDQAAgD8="}]})"),
      call(0, kPredict, R"({"instances": [{"member": true, "joined": "2024-02-29 10:00", "visits": ["2000-03", null],
                            "review": "Tr\u00e8s \ud83d\udc4d", "size": "1e1", "price": NaN}]})"),
      call(1, kClassify, R"({"examples": [{"age": 30, "position": [1, -2.5], "tags": ["art"], "tag_weights": [2]}]})"),
      call(1, kPredict, R"({"signature_name": "raw:predict", "inputs": {"age": [1, null], "visits": [3, 4],
                            "smoker": ["yes", "0"], "position": [[1, 2], [3e0, null]], "scores": [[1, 2], null], "floor": [1, 9],
                            "size": ["1.5", "?"], "plan": ["basic", ""], "region": ["east", "x"], "share": [1, 2],
                            "shop": [1, 2], "city": ["a", "b"], "device": ["a", "b"], "shelves": ["1 2", []],
                            "tags": [["a", "b"], null], "tag_weights": ["1|2", null]}})")};
}

// The client sends all of its bytes first, and reads when the server has finished.
void converse(std::string_view bytes) {
  static const serve::Drain drain;
  std::array<int, 2> ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0, "there are sockets to be had");
  const serve::Descriptor client(ends[0]);
  send(client.get(), bytes.data(), bytes.size(), 0);
  shutdown(client.get(), SHUT_WR);
  serve::Connection connection(serve::Descriptor(ends[1]), kLimits, drain);
  serve::Protocol(routes_of(0), kLimits).converse(connection);

  std::string replies(1 << 18, '\0');
  replies.resize(std::max<ssize_t>(recv(client.get(), replies.data(), replies.size(), 0), 0));
  require(("\n" + replies).find("\nHTTP/1.1 500") == std::string::npos, "a fault is the request's, unlike " + replies);
  if (!replies.starts_with("HTTP/1.1 200") && !replies.starts_with("HTTP/1.1 100")) fail("{}", replies);
}

Inputs connections() {
  const auto post = [](std::string_view headers, std::string_view body) {
    return fmt::format("POST /v1/models/m:classify HTTP/1.1\r\n{}\r\n\r\n{}", headers, body);
  };
  const Scratch folder;
  ByteWriter file(folder.path("body"), Compression::kGzip);
  file.write(kExample);
  file.close();
  const std::string packed = folder.read("body");
  return {"GET /v1/models/m HTTP/1.1\r\nHost: localhost\r\nRange: bytes=0-9\r\n\r\nHEAD /health HTTP/1.1\r\n\r\n",
          "GET /v1/models/%6D/metadata?a=b HTTP/1.0\r\nConnection: keep-alive\r\n\r\nGET /metrics HTTP/1.0\r\n\r\n",
          "GET /healthz HTTP/1.1\r\n\r\nGET /v1/models/m/versions/1 HTTP/1.1\r\nConnection: close\r\n\r\n",
          post(fmt::format("Expect: 100-continue\r\nContent-Length: {}", kExample.size()), kExample),
          post("Transfer-Encoding: chunked", fmt::format("{:x}\r\n{}\r\n0\r\n\r\n", kExample.size(), kExample)),
          post(fmt::format("Content-Encoding: gzip\r\nContent-Length: {}", packed.size()), packed)};
}

}  // namespace

const Target kCalls{"request", calls, answer_call};
const Target kHttp{"http", connections, converse};

}  // namespace reckon::fuzz
