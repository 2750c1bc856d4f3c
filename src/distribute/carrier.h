// What the module in src/grpc/ does for the library. Its arguments have been checked.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "distribute/transport.h"

namespace reckon::distribute {

/// ClusterOptions' token and TLS files, with the environment's in place of those that are unset.
struct Security {
  std::string token;
  std::optional<TlsFiles> tls;
};

struct Carrier {
  /// The hosts of `addresses` are numbers.
  std::unique_ptr<Listener> (*listen)(const std::vector<std::string>& addresses, const Security& security,
                                      Handler handler);
  std::unique_ptr<Channel> (*connect)(const std::string& address, const Security& security);
};

/// The module's entry.
extern "C" const Carrier* reckon_grpc_carrier();

}  // namespace reckon::distribute
