#include "grpc/stream.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace reckon::distribute {

grpc::ByteBuffer to_buffer(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  const grpc::Slice slice(
      owned->data(), owned->size(), [](void* text) { delete static_cast<std::string*>(text); }, owned);
  return {&slice, 1};
}

std::string take_bytes(grpc::ByteBuffer& buffer) {
  std::string bytes;
  bytes.reserve(buffer.Length());
  std::vector<grpc::Slice> slices;
  if (buffer.Dump(&slices).ok()) {
    for (const grpc::Slice& slice : slices) bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  buffer.Clear();
  return bytes;
}

gpr_timespec deadline_after(Seconds time) {
  constexpr double kForever = 1e9;
  const auto micros = static_cast<int64_t>(std::clamp(time.count(), 0.0, kForever) * 1e6);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), gpr_time_from_micros(micros, GPR_TIMESPAN));
}

Operations::~Operations() {
  queue_.Shutdown();
  while (next()) {
  }
}

bool Operations::next(gpr_timespec deadline) {
  void* tag = nullptr;
  bool succeeded = false;
  if (queue_.AsyncNext(&tag, &succeeded, deadline) != grpc::CompletionQueue::GOT_EVENT) return false;
  *static_cast<Operation*>(tag) = {.succeeded = succeeded};
  return true;
}

bool Operations::wait(const Operation& operation, gpr_timespec deadline) {
  while (operation.is_pending && next(deadline)) {
  }
  return !operation.is_pending;
}

}  // namespace reckon::distribute
