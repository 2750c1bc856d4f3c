// Calls travel on long-lived streams, one at a time on each: a request, then its reply. That spares a call the headers
// and the set-up of a stream. Each end has its own completion queue, which the thread that wants the result waits on.
#pragma once

#include <grpcpp/completion_queue.h>
#include <grpcpp/support/byte_buffer.h>

#include <chrono>
#include <string>

#include "distribute/carrier.h"

namespace reckon::distribute {

inline constexpr const char* kMethod = "/reckon.Task/Exchange";
inline constexpr const char* kTokenKey = "reckon-token-bin";

/// The arguments that both ends set, on a channel or a server.
inline constexpr std::pair<const char*, int> kCommonArguments[] = {
    {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, static_cast<int>(kLargestMessage)},
    // A step's message goes in one frame, without waiting for the window to grow.
    {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 8 << 20},
    {GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 4 << 20},
    {GRPC_ARG_HTTP2_WRITE_BUFFER_SIZE, 4 << 20},
    {GRPC_ARG_HTTP2_BDP_PROBE, 0},
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    {GRPC_ARG_ENABLE_CHANNELZ, 0},
};

/// Without a copy.
grpc::ByteBuffer to_buffer(std::string bytes);
/// Empties `buffer`.
std::string take_bytes(grpc::ByteBuffer& buffer);

/// A moment on the steady clock.
gpr_timespec deadline_after(Seconds time);

/// An operation on a stream, and its tag in a queue.
struct Operation {
  bool is_pending = false;
  bool succeeded = true;

  /// The tag to start it with.
  void* start() {
    is_pending = true;
    return this;
  }
};

/// For one thread at a time.
class Operations {
 public:
  Operations() = default;
  Operations(const Operations&) = delete;
  Operations& operator=(const Operations&) = delete;
  ~Operations();

  grpc::CompletionQueue* queue() { return &queue_; }

  /// Waits for any one to end. False if the deadline came first.
  bool next(gpr_timespec deadline = gpr_inf_future(GPR_CLOCK_MONOTONIC));
  /// Likewise for that one.
  bool wait(const Operation& operation, gpr_timespec deadline = gpr_inf_future(GPR_CLOCK_MONOTONIC));

 private:
  grpc::CompletionQueue queue_;
};

}  // namespace reckon::distribute
