#include <absl/log/globals.h>
#include <grpc/grpc.h>

#include "base/environment.h"
#include "grpc/ends.h"

namespace reckon::distribute {

// gRPC is never shut down: that would wait for its threads whenever the last channel closed, and at exit.
const Carrier* reckon_grpc_carrier() {
  static constexpr Carrier kCarrier{make_listener, make_channel};
  if (environment_variable("GRPC_VERBOSITY").empty()) absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  grpc_init();
  return &kCarrier;
}

}  // namespace reckon::distribute
