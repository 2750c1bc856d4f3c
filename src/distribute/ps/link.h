#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "distribute/ps/patience.h"
#include "distribute/ps/protocol.h"
#include "distribute/transport.h"
#include "distribute/wire.h"

namespace reckon::distribute {

/// A server has lost the generation, or the chief has begun another.
struct Outdated : std::exception {};
/// The step under way does not count.
struct StepVoided : std::exception {};
/// The chief has ended the job, and all is well.
struct JobOver : std::exception {};

/// The chief has ended the job because of that error.
[[noreturn]] void refuse_failed_job(const std::string& failure);

struct Peer {
  std::string name;  ///< "ps 0 at host:port".
  std::unique_ptr<Channel> channel;
};

/// A task's way to the servers. It asks again until it has an answer, says whom it is waiting for, and throws PeerLost
/// when nothing has come from there for too long. A setback becomes one of the exceptions above, or an Error.
class Link {
 public:
  /// `on_wait` is called a few times a second while the link waits, and may throw. Its argument is whether the server
  /// itself is missing.
  Link(Sender self, std::vector<Peer> servers, Seconds timeout, std::function<void(bool)> on_wait);

  [[nodiscard]] const Sender& self() const { return self_; }
  [[nodiscard]] int64_t servers() const { return std::ssize(servers_); }
  [[nodiscard]] uint64_t generation() const { return generation_; }
  void set_generation(uint64_t generation) { generation_ = generation; }

  template <class R>
  typename R::Answer ask(R request, int64_t server = 0) {
    Call call = send(std::move(request), server);
    return await<R>(call);
  }
  /// Nothing if the answer has to wait, so that the caller can see to other things before it asks again.
  template <class R>
  std::optional<typename R::Answer> poll(R request) {
    Call call = send(std::move(request), 0);
    return receive<R>(call);
  }
  /// Each server at once. An answer for each request.
  std::vector<Exchange::Answer> ask_each(std::vector<std::pair<int64_t, Exchange>> requests);

  /// One try, from any thread, for a request that may be repeated. It has no answer if anything is in the way.
  template <class R>
  std::future<std::optional<typename R::Answer>> offer(R request, int64_t server = 0) const {
    return std::async(std::launch::deferred, [reply = dispatch(std::move(request), server)]() mutable {
      try {
        auto answer = decode<Reply<R>>(reply.get());
        if (answer.index() == 1) return std::optional(std::get<1>(std::move(answer)));
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever needs the server will meet it.
      }
      return std::optional<typename R::Answer>();
    });
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Call {
    int64_t server = 0;
    std::string message;
    std::future<std::string> reply;
  };

  Call send(Request request, int64_t server);
  void resend(Call& call, Seconds timeout);
  [[nodiscard]] std::future<std::string> dispatch(Request request, int64_t server) const;
  std::string reach(Call& call);
  void put_up_with(const Setback& setback);

  template <class R>
  std::optional<typename R::Answer> receive(Call& call) {
    auto reply = decode<Reply<R>>(reach(call));
    if (const Setback* setback = std::get_if<Setback>(&reply)) {
      put_up_with(*setback);
      return std::nullopt;
    }
    patience_.stop_waiting();
    return std::get<1>(std::move(reply));
  }
  template <class R>
  typename R::Answer await(Call& call) {
    for (;; resend(call, kFirstTimeout)) {
      if (auto answer = receive<R>(call)) return std::move(*answer);
    }
  }

  static constexpr Seconds kFirstTimeout{4};

  const Sender self_;
  const std::vector<Peer> servers_;
  const Seconds timeout_;
  const std::function<void(bool)> on_wait_;
  uint64_t generation_ = 0;
  int64_t number_ = 0;
  Patience patience_;
};

}  // namespace reckon::distribute
