// The processes that mpirun has started, as one of them sees the others. Every wait has a deadline and leaves the core
// free, and an error on one rank reaches the others in place of the message that they wait for.
//
// These are plain messages, and not MPI's collectives: those cannot say whom they wait for, cannot be given up, and
// do not promise the order of a sum.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "distribute/mpi_link.h"

namespace reckon::distribute {

/// What a message is about. Ranks that disagree on that are not running the same program.
enum class Topic : uint8_t {
  kChiefsWord,
  kStart,
  kVote,
  kMeeting,
  kSlices,
  kDone,
  kFailure,
  kInterrupt,
  kExit,
  kCount
};

/// Another rank has abandoned its work, because it was told from outside to stop.
struct RankInterrupted : std::exception {};

/// One thread at a time may use it.
class Ranks {
 public:
  /// Starts MPI on first use, and shuts it down when the process exits.
  static Ranks& of_process();

  [[nodiscard]] int rank() const { return link_.rank(); }
  [[nodiscard]] int size() const { return link_.size(); }

  /// All ranks call this, and only within `work` do they use the calls below. It returns when all have finished. If
  /// `work` throws on one, all throw an error of that class and with that message, and may then call it again.
  /// If that one `is_interrupted`, the others throw RankInterrupted instead.
  void work_together(double timeout_secs, FunctionRef<bool()> is_interrupted, FunctionRef<void()> work);

  void send(int to, Topic topic, std::string bytes);
  void send_to_others(Topic topic, std::string bytes);
  /// Throws PeerLost, or the error of another rank.
  std::string receive(int from, Topic topic);
  /// A message from each, by rank. This rank's own is empty.
  std::vector<std::string> receive_from_others(Topic topic);
  /// What `make`, which only rank 0 calls, returns.
  std::string from_first(Topic topic, FunctionRef<std::string()> make);

 private:
  explicit Ranks(MpiLink& link) : link_(link), has_exited_(link.size()) {}

  [[nodiscard]] std::shared_ptr<const std::string> seal(Topic topic, std::string bytes) const;
  /// Nothing at the deadline. Messages of earlier work are dropped.
  std::optional<Topic> await(int from, std::string& bytes, double timeout_secs);
  void finish_sending();
  void leave() noexcept;

  MpiLink& link_;
  uint64_t work_number_ = 0;
  double timeout_secs_ = 0;
  std::string failure_;  // Another rank's, in the latest work, as it came.
  bool has_failed_ = false;
  bool has_timed_out_ = false;
  std::vector<bool> has_exited_;
};

}  // namespace reckon::distribute
