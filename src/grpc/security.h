#pragma once

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>

#include <memory>
#include <string_view>

#include "distribute/carrier.h"

namespace reckon::distribute {

/// With TLS, each end shows its certificate and checks who signed the other's. The names in them do not count, so one
/// can serve all tasks. These throw for files that are missing, or that do not belong together.
std::shared_ptr<grpc::ChannelCredentials> channel_credentials(const Security& security);
std::shared_ptr<grpc::ServerCredentials> server_credentials(const Security& security);

/// In a time that says nothing of where the two differ.
bool is_same_token(std::string_view given, std::string_view own);

}  // namespace reckon::distribute
