#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <span>
#include <string_view>
#include <utility>

#include "serve/http/limits.h"

namespace reckon::serve {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// Tells every connection, also one that is asleep, that the server is stopping.
class Drain {
 public:
  Drain();

  void begin();
  [[nodiscard]] bool has_begun() const { return start() != Clock::time_point::max(); }
  [[nodiscard]] Clock::time_point start() const { return start_; }
  /// Readable from then on.
  [[nodiscard]] int descriptor() const { return event_.get(); }

 private:
  Descriptor event_;
  std::atomic<Clock::time_point> start_ = Clock::time_point::max();
};

/// A client's socket, for one thread. It has one deadline for a whole phase, such as receiving a request, so that
/// sending a byte now and then gains a client nothing.
class Connection {
 public:
  Connection(Descriptor socket, const Limits& limits, const Drain& drain);

  /// Waits for the first byte of a request, and starts its deadline. False if none is coming.
  [[nodiscard]] bool await_request();
  /// How many bytes it read: 0 at the end, and -1 after an error or the deadline.
  [[nodiscard]] ssize_t read(std::span<char> bytes);
  /// From now until `begin_reply`, the delay is the server's own.
  void begin_work() { waiting_since_ = Clock::time_point::max(); }
  void begin_reply() { begin_transfer(); }
  [[nodiscard]] bool write(std::string_view bytes);
  /// Lets the client finish sending. Closing a socket with unread bytes resets it, which can destroy the last reply.
  void linger();

  [[nodiscard]] bool is_late() const { return is_late_; }
  [[nodiscard]] bool is_draining() const { return drain_.has_begun(); }

  /// These two are for any thread. When its phase began; the end of time while the server works.
  [[nodiscard]] Clock::time_point waiting_since() const { return waiting_since_; }
  /// Makes its reads and writes fail.
  void interrupt() const;

 private:
  void begin_transfer() { begin_phase(std::chrono::milliseconds(limits_.transfer_ms), kDrainTime); }
  void begin_phase(Clock::duration allowance, Clock::duration when_draining);
  [[nodiscard]] bool wait_for(short event);
  [[nodiscard]] ssize_t receive();

  Descriptor socket_;
  const Limits& limits_;
  const Drain& drain_;
  std::atomic<Clock::time_point> waiting_since_;
  Clock::duration allowance_{};
  Clock::duration drain_allowance_{};
  bool is_late_ = false;
  std::array<char, 16 << 10> buffer_;
  std::string_view unread_;
};

}  // namespace reckon::serve
