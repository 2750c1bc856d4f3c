#include "distribute/transport.h"

#include <algorithm>
#include <utility>

#include "base/environment.h"
#include "base/messages.h"
#include "base/modules.h"
#include "distribute/address.h"
#include "distribute/carrier.h"

namespace reckon::distribute {
namespace {

constexpr OptionalModule kGrpcModule{"grpc", "Build it where gRPC is installed, or unset TF_CONFIG."};
constexpr double kSecondsToPublishName = 60;

const Carrier& carrier() {
  static const Carrier* const kCarrier =
      kGrpcModule.entry<decltype(reckon_grpc_carrier)>("reckon_grpc_carrier", "A cluster's tasks talk over gRPC")();
  return *kCarrier;
}

std::optional<TlsFiles> tls_from_environment() {
  TlsFiles files;
  std::vector<std::string> unset;
  for (const auto& [name, path] : {std::pair{"RECKON_TLS_CERTIFICATE", &files.certificate},
                                   {"RECKON_TLS_KEY", &files.key},
                                   {"RECKON_TLS_AUTHORITY", &files.authority}}) {
    *path = environment_variable(name);
    if (path->empty()) unset.emplace_back(name);
  }
  if (unset.size() == 3) return std::nullopt;
  if (!unset.empty()) fail("TLS needs a certificate, a key and an authority. Set {} too.", list_names(unset));
  return files;
}

Security security_of(const ClusterOptions& options) {
  Security security{options.token.empty() ? environment_variable("RECKON_CLUSTER_TOKEN") : options.token,
                    options.tls ? options.tls : tls_from_environment()};
  if (security.token.size() > kLongestToken) {
    fail("The cluster's token has {} bytes; the most is {}.", security.token.size(), kLongestToken);
  }
  return security;
}

Address checked_address(const std::string& text) {
  const std::optional<Address> address = Address::parse(text);
  if (!address || address->port == 0) {
    fail("The address {} must be HOST:PORT, with a port from 1 to 65535.", quote(text));
  }
  return *address;
}

// TLS is mutual, so it needs no token beside it.
void warn_if_exposed(const std::string& address, const Security& security) {
  if (security.tls) return;
  constexpr std::string_view kTlsVariables = "RECKON_TLS_CERTIFICATE, RECKON_TLS_KEY and RECKON_TLS_AUTHORITY";
  if (security.token.empty()) {
    warn(
        "Listening on {} without a token or TLS: anyone who can reach it can read and change the model. Set "
        "RECKON_CLUSTER_TOKEN, or {}.",
        address, kTlsVariables);
  } else {
    warn("Listening on {} without TLS: the token and the model cross the network unencrypted. Set {}.", address,
         kTlsVariables);
  }
}

}  // namespace

std::unique_ptr<Listener> listen(const std::string& address, const ClusterOptions& options, Handler handler) {
  const Security security = security_of(options);
  const std::vector<Address> own =
      free_addresses(checked_address(address), Seconds(std::min(options.timeout_secs, kSecondsToPublishName)));
  std::vector<std::string> numbers(own.size());
  std::ranges::transform(own, numbers.begin(), &Address::text);
  std::unique_ptr<Listener> listener = carrier().listen(numbers, security, std::move(handler));
  if (!std::ranges::all_of(own, &Address::is_loopback)) warn_if_exposed(address, security);
  return listener;
}

std::unique_ptr<Channel> connect(const std::string& address, const ClusterOptions& options) {
  return carrier().connect(checked_address(address).text(), security_of(options));
}

}  // namespace reckon::distribute
