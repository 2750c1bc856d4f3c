// Sends one-row requests to a `reckon serve` on loopback as fast as it answers, and prints one JSON object.
// A third of the way through, it moves a new version into the server's folder.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <deque>
#include <filesystem>
#include <functional>
#include <iostream>
#include <utility>

#include "census_rows.h"

namespace rk = reckon;

namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kRows = 1000;
constexpr size_t kConnections = 8;
constexpr std::chrono::seconds kDuration{6};
constexpr int kPatienceMs = 5000;

struct Question {
  std::string request;
  std::vector<float> answers;  // The "logistic" of each version in turn, if it asks the model.
};

// Has one request in flight at all times.
class Caller {
 public:
  explicit Caller(int port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const int on = 1;
    setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
      throw rk::IoError("Cannot connect to the server.");
    }
  }
  ~Caller() { close(socket_); }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;

  [[nodiscard]] int descriptor() const { return socket_; }
  [[nodiscard]] size_t version() const { return version_; }
  [[nodiscard]] Clock::duration waited() const { return Clock::now() - asked_at_; }

  void ask(const Question& question) {
    question_ = &question;
    reply_.clear();
    asked_at_ = Clock::now();
    const std::string& bytes = question.request;
    if (send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes)) throw rk::IoError(kLost);
  }

  // Whether the reply is now whole. Its body is one line of JSON.
  bool receive() {
    std::array<char, 4096> bytes;
    const ssize_t count = recv(socket_, bytes.data(), bytes.size(), 0);
    if (count <= 0) throw rk::IoError(kLost);
    return reply_.append(bytes.data(), count).ends_with("}\n");
  }

  // It must be the Predictor's to the bit, and never that of an older version than the last.
  bool has_right_answer() {
    if (!reply_.starts_with("HTTP/1.1 200")) return false;
    const std::vector<float>& answers = question_->answers;
    if (answers.empty()) return true;
    const std::string_view key = R"("logistic": [)";
    const size_t place = reply_.find(key);
    float answer = -1;
    if (place != std::string::npos) std::from_chars(&reply_[place + key.size()], &reply_.back(), answer);
    for (size_t version = version_; version < answers.size(); ++version) {
      if (answers[version] != answer) continue;
      version_ = version;
      return true;
    }
    return false;
  }

 private:
  static constexpr const char* kLost = "The server dropped a connection.";

  int socket_;
  const Question* question_ = nullptr;
  Clock::time_point asked_at_;
  std::string reply_;
  size_t version_ = 0;
};

// Prints the figures as members of a JSON object, with `side` before their keys.
void load(const std::string& side, int port, const std::vector<Question>& questions, Clock::duration duration,
          std::function<void()> change) {
  std::deque<Caller> callers;
  std::array<pollfd, kConnections> sockets{};
  size_t asked = 0, right = 0;
  std::vector<Clock::duration> waits;
  const Clock::time_point start = Clock::now();
  for (pollfd& entry : sockets) {
    entry = {callers.emplace_back(port).descriptor(), POLLIN};
    callers.back().ask(questions[asked++ % questions.size()]);
  }
  while (waits.size() < asked && poll(sockets.data(), sockets.size(), kPatienceMs) > 0) {
    const Clock::duration elapsed = Clock::now() - start;
    if (change && elapsed > duration / 3) std::exchange(change, nullptr)();
    for (size_t i = 0; i < kConnections; ++i) {
      if (sockets[i].revents == 0 || !callers[i].receive()) continue;
      waits.push_back(callers[i].waited());
      right += callers[i].has_right_answer() ? 1 : 0;
      if (elapsed < duration) callers[i].ask(questions[asked++ % questions.size()]);
    }
  }
  const std::chrono::duration<double> elapsed = Clock::now() - start;
  if (waits.empty()) throw rk::Error("The server does not answer.");
  if (callers[0].version() + 1 < questions[0].answers.size()) throw rk::Error("The new version was never served.");

  std::ranges::sort(waits);
  const auto milliseconds = [&](size_t percent) {
    return std::chrono::duration<double, std::milli>(waits[waits.size() * percent / 100]).count();
  };
  std::cout.precision(10);
  std::cout << '"' << side << R"(.requests_per_sec": )" << static_cast<double>(right) / elapsed.count() << ", \""
            << side << R"(.p50_ms": )" << milliseconds(50) << ", \"" << side << R"(.p99_ms": )" << milliseconds(99)
            << ", \"" << side << R"(.right_share": )" << static_cast<double>(right) / static_cast<double>(asked);
}

void run(int port, const std::string& table, const std::string& served, const std::filesystem::path& next) {
  const std::array versions{rk::Predictor(served), rk::Predictor(next)};
  std::vector<Question> questions;
  for (const census::Row& row : census::read_rows(table, versions[0], kRows)) {
    const std::string body = R"({"instances": [)" + row.json + "]}";
    Question& question = questions.emplace_back(
        "POST /v1/models/census:predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        "Content-Length: " +
        std::to_string(body.size()) + "\r\n\r\n" + body);
    for (const rk::Predictor& version : versions) {
      question.answers.push_back(version(row.raw).at("logistic").tensor().item<float>());
    }
  }
  std::cout << '{';
  load("health", port, {{"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"}}, kDuration / 3, nullptr);
  std::cout << ", ";
  load("predict", port, questions, kDuration, [&] { std::filesystem::rename(next, served / next.filename()); });
  std::cout << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw rk::InvalidArgument("usage: census_load PORT adult.test BASE NEXT_VERSION");
  run(std::stoi(argv[1]), argv[2], argv[3], argv[4]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
