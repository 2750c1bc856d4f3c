// Who takes part in training on several machines. Launchers describe that in the variable TF_CONFIG.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace reckon {

/// The "host:port" of each task, by the name of its job and its index there.
using ClusterSpec = std::map<std::string, std::map<int64_t, std::string>>;

/// PEM files. Each task shows the certificate, and trusts only those that `authority` has signed.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string authority;
};

/// How the tasks of a cluster work together. All must have the same.
struct ClusterOptions {
  /// Whether each step combines one batch of each worker. Otherwise each batch is a step, and no worker waits.
  bool sync = false;
  /// How long a task waits for one that it cannot do without, before it throws PeerLost.
  double timeout_secs = 600;
  /// A secret that each message must carry. Empty: RECKON_CLUSTER_TOKEN, if that is set.
  std::string token;
  /// Unset: the files in RECKON_TLS_CERTIFICATE, RECKON_TLS_KEY and RECKON_TLS_AUTHORITY, if those are set.
  std::optional<TlsFiles> tls = std::nullopt;
};

}  // namespace reckon
