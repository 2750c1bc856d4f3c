#include "serve/http/connection.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/messages.h"

namespace reckon::serve {
namespace {

// A busy client's next request may be on its way as the drain begins. Its reply will say that the connection ends.
constexpr std::chrono::milliseconds kLastCallTime{250};
constexpr std::chrono::seconds kLingerTime{5};

bool is_worth_retrying(int error) { return error == EAGAIN || error == EINTR; }

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Drain::Drain() : event_(eventfd(0, EFD_CLOEXEC)) {
  if (event_.get() < 0) fail<IoError>("Cannot start the server: {}.", std::strerror(errno));
}

void Drain::begin() {
  start_ = Clock::now();
  eventfd_write(event_.get(), 1);
}

Connection::Connection(Descriptor socket, const Limits& limits, const Drain& drain)
    : socket_(std::move(socket)), limits_(limits), drain_(drain), waiting_since_(Clock::now()) {}

bool Connection::await_request() {
  begin_phase(kIdleTime, kLastCallTime);
  while (true) {
    // Some clients end a body with a line break that they do not count.
    unread_.remove_prefix(std::min(unread_.find_first_not_of("\r\n"), unread_.size()));
    if (!unread_.empty()) break;
    if (receive() <= 0) return false;
  }
  begin_transfer();
  return true;
}

ssize_t Connection::read(std::span<char> bytes) {
  if (unread_.empty()) {
    if (const ssize_t received = receive(); received <= 0) return received;
  }
  const size_t count = unread_.copy(bytes.data(), bytes.size());
  unread_.remove_prefix(count);
  return static_cast<ssize_t>(count);
}

bool Connection::write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (const ssize_t sent = send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL); sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (!is_worth_retrying(errno) || !wait_for(POLLOUT)) {
      return false;
    }
  }
  return true;
}

void Connection::linger() {
  shutdown(socket_.get(), SHUT_WR);
  begin_phase(kLingerTime, kLastCallTime);
  while (receive() > 0) unread_ = {};
}

void Connection::interrupt() const { shutdown(socket_.get(), SHUT_RDWR); }

void Connection::begin_phase(Clock::duration allowance, Clock::duration when_draining) {
  waiting_since_ = Clock::now();
  allowance_ = allowance;
  drain_allowance_ = when_draining;
  is_late_ = false;
}

// It looks once more after the deadline, since it may be this thread that was late.
bool Connection::wait_for(short event) {
  const Clock::time_point since = waiting_since();
  while (!is_late_) {
    const bool drains = is_draining();
    Clock::time_point deadline = since + allowance_;
    if (drains) deadline = std::min(deadline, std::max(since, drain_.start()) + drain_allowance_);
    const int64_t left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    is_late_ = left <= 0;
    std::array watched{pollfd{socket_.get(), event}, pollfd{drain_.descriptor(), POLLIN}};
    poll(watched.data(), drains ? 1 : 2, is_late_ ? 0 : static_cast<int>(left));
    if (watched[0].revents != 0) return true;
  }
  return false;
}

ssize_t Connection::receive() {
  while (wait_for(POLLIN)) {
    const ssize_t received = recv(socket_.get(), buffer_.data(), buffer_.size(), 0);
    if (received > 0) unread_ = {buffer_.data(), static_cast<size_t>(received)};
    if (received >= 0 || !is_worth_retrying(errno)) return received;
  }
  return -1;
}

}  // namespace reckon::serve
