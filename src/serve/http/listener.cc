#include "serve/http/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/messages.h"

namespace reckon::serve {
namespace {

constexpr std::chrono::milliseconds kStopCheckPeriod{50};
constexpr int kBacklog = 4096;
constexpr rlim_t kSpareDescriptors = 32;  // For loading a version, however many clients there are.

void switch_on(const Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof(on));
}

[[noreturn]] void refuse_address(const std::string& host, int port, int error) {
  if (error == EADDRINUSE) {
    fail<IoError>("Port {} on {} is already in use. Stop what listens there, or give another --port.", port, host);
  }
  if (error == EADDRNOTAVAIL) fail("{} is not an address of this machine. Give another --host.", quote(host));
  fail<IoError>("Cannot listen on port {} of {}: {}.{}", port, host, std::strerror(error),
                error == EACCES ? " Give a --port above 1023." : "");
}

Descriptor listen_on(std::string host, int port) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first); error != 0) {
    fail("Cannot listen on {}: {}. Give --host an address, such as 0.0.0.0.", quote(host), gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  const addrinfo* chosen = first;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = first;

  Descriptor listening(socket(chosen->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (listening.get() < 0) refuse_address(host, port, errno);
  // This lets a restart have the port at once. SO_REUSEPORT would let two servers share it without a word.
  switch_on(listening, SOL_SOCKET, SO_REUSEADDR);
  if (bind(listening.get(), chosen->ai_addr, chosen->ai_addrlen) != 0 || listen(listening.get(), kBacklog) != 0) {
    refuse_address(host, port, errno);
  }
  return listening;
}

// Raises the limit on open files as far as is needed and allowed.
int affordable_connections(int wanted) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit raised{std::min(wanted + kSpareDescriptors, files.rlim_max), files.rlim_max};
  if (raised.rlim_cur > files.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
  if (files.rlim_cur >= wanted + kSpareDescriptors) return wanted;
  const int affordable = static_cast<int>(std::max(files.rlim_cur, kSpareDescriptors + 1) - kSpareDescriptors);
  notice("The limit on open files leaves room for {} connections. Raise it with ulimit -n.", affordable);
  return affordable;
}

}  // namespace

Listener::Listener(const std::string& host, int port, const Limits& limits)
    : limits_(limits), socket_(listen_on(host, port)) {
  limits_.connections = affordable_connections(limits.connections);
}

std::string Listener::address() const {
  sockaddr_storage bound{};
  socklen_t size = sizeof(bound);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getsockname(socket_.get(), reinterpret_cast<sockaddr*>(&bound), &size);
  getnameinfo(reinterpret_cast<sockaddr*>(&bound), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return fmt::format(fmt::runtime(bound.ss_family == AF_INET6 ? "[{}]:{}" : "{}:{}"), host.data(), port.data());
}

int64_t Listener::connections() const {
  const std::lock_guard lock(mutex_);
  return std::ssize(clients_);
}

void Listener::run(FunctionRef<void(Connection&)> converse, FunctionRef<bool()> should_stop) {
  while (!should_stop()) {
    pollfd arrival{socket_.get(), POLLIN};
    if (poll(&arrival, 1, kStopCheckPeriod.count()) > 0) std::ignore = accept_one(converse);
  }
  drain_.begin();
  // The system has already told those in the backlog that they are connected.
  for (int taken = 0; taken < kBacklog && accept_one(converse);) ++taken;
  socket_ = Descriptor();

  std::unique_lock lock(mutex_);
  client_left_.wait(lock, [&] { return clients_.empty(); });
  if (last_to_leave_.joinable()) last_to_leave_.join();
}

bool Listener::accept_one(FunctionRef<void(Connection&)> converse) {
  Descriptor accepted(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (accepted.get() < 0) {
    if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) make_room();
    return false;
  }
  switch_on(accepted, IPPROTO_TCP, TCP_NODELAY);
  while (connections() >= limits_.connections) make_room();

  std::list<Client> newcomer;
  const auto client = newcomer.emplace(newcomer.end(), std::move(accepted), limits_, drain_);
  do {
    try {
      const std::lock_guard lock(mutex_);
      client->thread = std::thread([this, client, converse] { attend(client, converse); });
      clients_.splice(clients_.end(), newcomer);
    } catch (const std::system_error&) {  // The system has no more threads.
      make_room();
    }
  } while (!newcomer.empty() && connections() > 0);
  return true;
}

void Listener::attend(std::list<Client>::iterator client, FunctionRef<void(Connection&)> converse) {
  try {
    converse(client->connection);
  } catch (const std::exception& error) {
    warn("A connection was dropped: {}", error.what());
  }
  std::unique_lock lock(mutex_);
  std::thread previous = std::exchange(last_to_leave_, std::move(client->thread));
  clients_.erase(client);
  client_left_.notify_all();
  lock.unlock();
  if (previous.joinable()) previous.join();
}

void Listener::make_room() {
  std::unique_lock lock(mutex_);
  const auto since = [](const Client& client) { return client.connection.waiting_since(); };
  const auto slowest = std::ranges::min_element(clients_, {}, since);
  if (slowest != clients_.end() && since(*slowest) != Clock::time_point::max()) slowest->connection.interrupt();
  client_left_.wait_for(lock, kStopCheckPeriod);
}

}  // namespace reckon::serve
