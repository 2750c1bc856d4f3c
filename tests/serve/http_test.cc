#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <csignal>

#include "cli/workspace.h"
#include "serve/harness.h"

namespace reckon {
namespace {

using testing::HasSubstr;

constexpr std::string_view kQuestion = R"({"instances": [1, 2]})";
constexpr std::string_view kAnswer = R"({"predictions": [2.0, 4.0]})";
constexpr std::string_view kChunked = "POST /v1/models/m:predict HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";

class ServeHttp : public Workspace {
 protected:
  ServeHttp() { export_scaling(base, 2); }

  const std::string base = path("export");
  const std::string request = post_request(":predict", kQuestion);
  const std::string large_request = post_request(
      ":predict", fmt::format(R"({{"instances": [{}]}})", fmt::join(std::vector<std::string>(100'000, "1e14"), ",")));
};

TEST_F(ServeHttp, UnderstandsHowClientsSend) {
  const ServerProcess server(base);
  HttpClient client(server.port());
  for (const char* header :
       {"Content-Type: application/x-www-form-urlencoded", "Content-Type: multipart/form-data",
        "Accept: text/html, image/gif, *; q=.2, */*; q=.2", "Accept-Encoding: gzip", "Range: bytes=0-3"}) {
    const std::string body = fmt::format("\xEF\xBB\xBF{}{:20000}", kQuestion, "");
    EXPECT_EQ(client.exchange(post_request(":predict", body, fmt::format("{}\r\n", header))).body, kAnswer) << header;
  }
  EXPECT_EQ(client.exchange(fmt::format("{}1\r\n{{\r\n14\r\n{}\r\n0\r\n\r\n", kChunked, kQuestion.substr(1))).body,
            kAnswer);

  const std::string expecting = post_request(":predict", kQuestion, "Expect: 100-Continue\r\n");
  EXPECT_EQ(client.exchange(expecting.substr(0, expecting.find('{'))).status, 100);
  EXPECT_EQ(client.exchange(kQuestion).body, kAnswer);

  ASSERT_TRUE(client.send(post_request(":predict", "") + request + "\r\n" + request));
  EXPECT_TRUE(client.receive().is_error(400, {"The document is empty"}));
  for (int i = 0; i < 2; ++i) EXPECT_EQ(client.receive().body, kAnswer);
  for (int i = 0; i < 300; ++i) ASSERT_EQ(client.exchange(request).body, kAnswer);

  ok(fmt::format("printf '{}' | gzip > question.gz", kQuestion));
  EXPECT_EQ(client.exchange(post_request(":predict", read("question.gz"), "Content-Encoding: gzip\r\n")).body, kAnswer);
  EXPECT_THAT(client.exchange("GET /health HTTP/1.0\r\n\r\n").head, HasSubstr("Connection: close"));
  EXPECT_EQ(client.receive().status, 0);
}

TEST_F(ServeHttp, RefusesWhatIsTooLargeOrMalformedWithoutWaitingForIt) {
  const ServerProcess server(base, {"--max-body-bytes", "1000"});
  ok("head -c 500000 /dev/zero | gzip > bomb.gz");
  const std::string start = "POST /v1/models/m:predict HTTP/1.1\r\n";
  for (const auto& [sent, code, message] : std::vector<std::tuple<std::string, int, std::string>>{
           {start + "Content-Length: 1001\r\n\r\n", 413, "limit of 1000 bytes"},
           {start + "Expect: 100-continue\r\nContent-Length: 99999999999999999999999\r\n\r\n", 413, "--max-body-bytes"},
           {post_request(":predict", std::string(8'000'000, ' ')), 413, "limit of 1000 bytes"},
           {fmt::format("{}ffff\r\n{:1001}", kChunked, ""), 413, "limit of 1000 bytes"},
           {post_request(":predict", read("bomb.gz"), "Content-Encoding: gzip\r\n"), 413, "limit of 1000 bytes"},
           {post_request(":predict", "{}", "Content-Encoding: br\r\n"), 415, "gzip"},
           {post_request(":predict", "{}", "Content-Encoding: gzip\r\n"), 400, "not compressed as"},
           {start + "Content-Length: -1\r\n\r\n", 400, "Content-Length"},
           {start + "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n", 400, "not well-formed"},
           {start + "Transfer-Encoding: compress\r\n\r\n", 501, "chunked"},
           {start + "\r\n", 411, "Content-Length"},
           {fmt::format("{}zz\r\n", kChunked), 400, "not well-formed"},
           {start + "A: " + std::string(100'000, 'a'), 400, "too long"},
           {"hello\r\n", 400, "not well-formed"}}) {
    HttpClient client(server.port());
    EXPECT_TRUE(client.exchange(sent).is_error(code, {message})) << sent.substr(0, 100);
    EXPECT_EQ(client.receive().status, 0);
  }
  EXPECT_EQ(server.post(":predict", fmt::format("{:1000}", kQuestion)).body, kAnswer);
}

// Were the last request to wait for any of the others, it would wait longer than the client does.
TEST_F(ServeHttp, SlowAndIdleClientsStarveNobody) {
  const ServerProcess server(base, {"--timeout-ms", "600000"});
  std::vector<HttpClient> crowd;
  for (const size_t sent : {size_t{0}, size_t{20}, request.size() - 1, request.size()}) {
    for (int i = 0; i < 100; ++i) ASSERT_TRUE(crowd.emplace_back(server.port()).send(request.substr(0, sent)));
  }
  // These ask for more than a socket's buffers hold, and never read it.
  const std::vector<std::string> greedy(4000, "GET /metrics HTTP/1.1\r\n\r\n");
  for (int i = 0; i < 10; ++i) {
    ASSERT_TRUE(crowd.emplace_back(server.port()).send(fmt::to_string(fmt::join(greedy, ""))));
  }
  ASSERT_TRUE(crowd.emplace_back(server.port()).send(large_request));
  EXPECT_EQ(server.post(":predict", kQuestion).body, kAnswer);
  EXPECT_EQ(crowd[100].exchange(request.substr(20)).body, kAnswer);
  EXPECT_THAT(crowd.back().receive().body, testing::EndsWith("2e+14]}"));
}

TEST_F(ServeHttp, AtTheLimitOfConnectionsTheSlowestGoes) {
  const ServerProcess server(base, {"--max-connections", "8"});
  std::vector<HttpClient> crowd;
  for (int i = 0; i < 40; ++i) {
    ASSERT_EQ(crowd.emplace_back(server.port()).exchange(request).body, kAnswer);
    ASSERT_TRUE(crowd.back().send("POST"));
  }
  EXPECT_EQ(crowd.front().receive().status, 0);
  EXPECT_EQ(crowd.back().exchange(request.substr(4)).body, kAnswer);
}

TEST_F(ServeHttp, TheDeadlineIsForTheWholeRequestAndTheWholeReply) {
  const ServerProcess server(base, {"--timeout-ms", "300"});
  HttpClient header(server.port()), body(server.port()), idle(server.port());
  ASSERT_TRUE(header.send("POST /v1/models/m:predict HTTP/1.1\r\nA: "));
  ASSERT_TRUE(body.send("POST /v1/models/m:predict HTTP/1.1\r\nContent-Length: 100000\r\n\r\n"));
  ASSERT_TRUE(eventually([&] {
    header.send("a");
    body.send(" ");
    return server.get("/metrics").body.find("code=\"408\"} 2") != std::string::npos;
  }));
  EXPECT_TRUE(header.receive().is_error(408, {"within 300 ms"}));
  EXPECT_TRUE(body.receive().is_error(408, {"within 300 ms"}));

  const HttpClient deaf(server.port());
  EXPECT_TRUE(eventually([&] { return !deaf.send(large_request); }));
  EXPECT_EQ(idle.exchange(request).body, kAnswer);
}

TEST_F(ServeHttp, DrainsOnASignal) {
  for (const int signal : {SIGTERM, SIGINT}) {
    ServerProcess server(base);
    HttpClient silent(server.port()), idle(server.port()), busy(server.port());
    ASSERT_EQ(idle.exchange(request).body, kAnswer);
    ASSERT_TRUE(busy.send(request.substr(0, request.size() - 5)));
    server.signal(signal);
    EXPECT_EQ(idle.receive().status, 0);
    EXPECT_EQ(silent.receive().status, 0);
    const HttpReply last = busy.exchange(request.substr(request.size() - 5));
    EXPECT_EQ(last.body, kAnswer);
    EXPECT_THAT(last.head, HasSubstr("Connection: close"));
    EXPECT_EQ(server.exit_code(), 128 + signal);
    EXPECT_EQ(server.err(), "");
  }
}

TEST_F(ServeHttp, SaysWhyItCannotStart) {
  const ServerProcess server(base, {"--host", "localhost"});
  EXPECT_TRUE(refuses(fmt::format("timeout 20 reckon serve export --name m --port {}", server.port()),
                      {fmt::format("Port {} on 127.0.0.1 is already in use", server.port())}));
  EXPECT_TRUE(refuses("reckon serve export --name a/b --port 0", {"--name", "\"a/b\""}, 2));
  EXPECT_TRUE(refuses("reckon serve export --name m --port 65536", {"--port"}, 2));
  EXPECT_TRUE(refuses("reckon serve export --port 0", {"--name is required"}, 2));
}

}  // namespace
}  // namespace reckon
