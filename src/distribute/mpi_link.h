// What the module libreckon_mpi gives: messages between ranks, in order. No call waits.
#pragma once

#include <memory>
#include <string>

namespace reckon::distribute {

class MpiLink {
 public:
  enum class Arrival { kNothing, kUnderWay, kWhole };

  virtual ~MpiLink() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  /// The link keeps the bytes until they have left.
  virtual void send(int to, std::shared_ptr<const std::string> bytes) = 0;
  /// Whether all that was sent has left.
  virtual bool has_sent_all() = 0;
  /// Once the next message from that rank is whole, it is in `bytes`.
  virtual Arrival receive(int from, std::string& bytes) = 0;

  /// Whether the program has not shut MPI down.
  [[nodiscard]] virtual bool is_open() const = 0;
  /// Shuts MPI down, unless the program started it. That does wait, for all ranks to do the same.
  virtual void close() = 0;
};

}  // namespace reckon::distribute

/// Starts MPI, unless the program has. Call it once.
extern "C" reckon::distribute::MpiLink* reckon_open_mpi();
