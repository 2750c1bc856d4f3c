#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "distribute/ps/gate.h"
#include "distribute/ps/shard.h"

namespace reckon::distribute {

/// A parameter server, without its transport. It knows nothing of the model, and never runs a user's code.
class Server {
 public:
  Server() = default;
  explicit Server(std::chrono::milliseconds longest_poll) : longest_poll_(longest_poll) {}

  /// The bytes of a Reply, for those of an Envelope. Any thread may call it. It blocks for `longest_poll` at most,
  /// apart from the work itself.
  std::string answer(std::string_view message) noexcept;

  struct Status {
    double chief_silence = 0;
    std::optional<double> seconds_since_end;
    bool all_have_left = false;  ///< After the end.
    std::string failure;
  };
  Status status();

 private:
  // The last request of a sender, and its reply if carrying it out again would do harm.
  struct Latest {
    int64_t number = 0;
    std::optional<Exchange::Answer> answer = std::nullopt;
  };
  struct Ending {
    double time = 0;
    int64_t job = 0;
    std::string failure;
  };

  template <class R>
  Reply<R> settle(const Envelope& envelope, const R& request);
  template <class R>
  Reply<R> attempt(const Envelope& envelope, const R& request);
  /// What stands in the way of any request.
  std::optional<Setback> receive(const Envelope& envelope);
  void catch_up();
  [[nodiscard]] bool all_have_left() const;

  Reply<Beat> handle(const Envelope& envelope, const Beat& request);
  Reply<Post> handle(const Envelope& envelope, const Post& request);
  Reply<Fetch> handle(const Envelope& envelope, const Fetch& request);
  Reply<Reset> handle(const Envelope& envelope, const Reset& request);
  Reply<Publish> handle(const Envelope& envelope, const Publish& request);
  Reply<Join> handle(const Envelope& envelope, const Join& request);
  Reply<Admit> handle(const Envelope& envelope, const Admit& request);
  Reply<Pause> handle(const Envelope& envelope, const Pause& request);
  Reply<Exchange> handle(const Envelope& envelope, const Exchange& request);
  Reply<Meet> handle(const Envelope& envelope, const Meet& request);
  Reply<Follow> handle(const Envelope& envelope, const Follow& request);
  Reply<Leave> handle(const Envelope& envelope, const Leave& request);
  Reply<End> handle(const Envelope& envelope, const End& request);

  const std::chrono::milliseconds longest_poll_{250};
  const uint64_t life_ = fresh_seed();

  std::mutex mutex_;  // Guards everything below.
  std::condition_variable changed_;
  Roster roster_;
  std::map<int64_t, Latest> latest_;
  std::map<std::pair<int64_t, std::string>, std::string> notes_;
  uint64_t generation_ = 0;
  Shard shard_;
  std::optional<Gate> gate_;  // On server 0, from Publish until the generation is spoiled.
  std::string input_failure_;
  std::optional<Ending> ending_;
};

}  // namespace reckon::distribute
