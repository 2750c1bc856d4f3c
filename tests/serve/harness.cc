#include "serve/harness.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>
#include <utility>

#include "reckon/ops/control.h"
#include "reckon/ops/math.h"
#include "reckon/saved_model/simple_save.h"

namespace reckon {
namespace {

constexpr std::chrono::seconds kPatience{20};

}  // namespace

bool eventually(FunctionRef<bool()> condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

void export_scaling(const std::string& folder, float factor) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Tensor x = placeholder(DType::kFloat32, {-1});
  const Tensor y = x * Variable(Tensor(factor), {.name = "factor"}).read();
  Session session;
  session.initialize_variables();
  simple_save(session, folder, {{"x", x}}, {{"y", y}});
}

testing::AssertionResult HttpReply::is_error(int code, std::initializer_list<std::string_view> parts) const {
  if (status != code || !body.starts_with(R"({"error": ")") || !body.ends_with("\"}")) {
    return testing::AssertionFailure() << status << ' ' << body.substr(0, 300);
  }
  std::string message = body;
  std::erase(message, '\\');
  for (const std::string_view part : parts) {
    if (message.find(part) == std::string::npos) {
      return testing::AssertionFailure() << part << " is not in: " << message;
    }
  }
  return testing::AssertionSuccess();
}

std::string post_request(std::string_view route, std::string_view body, std::string_view headers) {
  return fmt::format("POST /v1/models/m{} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}", route, headers, body.size(),
                     body);
}

HttpClient::HttpClient(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{kPatience.count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket_, SOL_SOCKET, option, &patience, sizeof(patience));
  }
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    close(std::exchange(socket_, -1));
  }
}

HttpClient::HttpClient(HttpClient&& other) noexcept
    : socket_(std::exchange(other.socket_, -1)), unread_(std::move(other.unread_)) {}

HttpClient::~HttpClient() {
  if (is_connected()) close(socket_);
}

bool HttpClient::send(std::string_view bytes) const {
  return ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

bool HttpClient::read_more() {
  std::array<char, 1 << 16> bytes;
  // A socket with a timeout is not read again after a signal, such as the SIGCHLD of another thread's shell.
  const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_, bytes.data(), bytes.size(), 0));
  if (count > 0) unread_.append(bytes.data(), count);
  EXPECT_FALSE(count < 0 && errno == EAGAIN) << "The server neither answers nor closes.";
  return count > 0;
}

HttpReply HttpClient::receive() {
  while (unread_.find("\r\n\r\n") == std::string::npos) {
    if (!read_more()) return {};
  }
  const std::string head = unread_.substr(0, unread_.find("\r\n\r\n") + 4);
  const size_t length_at = head.find("Content-Length: ");
  const size_t length = length_at == std::string::npos ? 0 : std::stoul(head.substr(length_at + 16));
  while (unread_.size() < head.size() + length) {
    if (!read_more()) return {};
  }
  HttpReply reply{std::stoi(head.substr(9)), head, unread_.substr(head.size(), length)};
  if (reply.body.ends_with('\n')) reply.body.pop_back();
  unread_.erase(0, head.size() + length);
  return reply;
}

HttpReply HttpClient::exchange(std::string_view request) { return send(request) ? receive() : HttpReply(); }

ServerProcess::ServerProcess(const std::string& base, const std::vector<std::string>& options) {
  std::vector<std::string> words{RECKON_COMMAND, "serve", base, "--name", "m", "--port", "0"};
  words.insert(words.end(), options.begin(), options.end());
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, streams_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, streams_.write("err", "").c_str(), O_WRONLY, 0);
  const int error = posix_spawn(&process_, argv[0], &streams, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) throw std::runtime_error("Cannot start " + words[0]);
  if (!eventually([&] { return out().ends_with('\n') || err().find("error: ") != std::string::npos; }) ||
      out().empty()) {
    signal(SIGKILL);
    std::ignore = exit_code();
    throw std::runtime_error("The server did not start: " + err());
  }
  port_ = std::stoi(out().substr(out().rfind(':') + 1));
}

ServerProcess::~ServerProcess() {
  signal(SIGKILL);
  if (process_ > 0) waitpid(process_, nullptr, 0);
}

HttpReply ServerProcess::get(std::string_view path) const {
  return HttpClient(port_).exchange(fmt::format("GET {} HTTP/1.1\r\n\r\n", path));
}

HttpReply ServerProcess::post(std::string_view route, std::string_view body) const {
  return HttpClient(port_).exchange(post_request(route, body));
}

void ServerProcess::signal(int number) const {
  if (process_ > 0) kill(process_, number);
}

int ServerProcess::exit_code() {
  int status = 0;
  if (!eventually([&] { return waitpid(process_, &status, WNOHANG) == process_; })) return -1;
  process_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace reckon
