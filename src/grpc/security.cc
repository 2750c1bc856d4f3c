#include "grpc/security.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <array>

#include "base/files.h"
#include "base/messages.h"

namespace reckon::distribute {
namespace {

namespace tls = grpc::experimental;

std::shared_ptr<tls::CertificateProviderInterface> load_certificates(const TlsFiles& files) {
  const auto read = [](const std::string& path) {
    std::string text = read_file(path);
    if (text.find("-----BEGIN ") == std::string::npos) fail("{} is not a PEM file, which TLS needs.", path);
    return text;
  };
  auto provider = std::make_shared<tls::InMemoryCertificateProvider>();
  absl::Status status = provider->UpdateRoot(read(files.authority));
  status.Update(provider->UpdateIdentityKeyCertPair(
      std::vector<tls::IdentityKeyOrSignerCertPair>{{read(files.key), read(files.certificate)}}));
  status.Update(provider->ValidateCredentials());
  if (!status.ok()) {
    fail("TLS cannot use the certificate {}, the key {} and the authority {}: {}", files.certificate, files.key,
         files.authority, status.message());
  }
  return provider;
}

auto token_digest(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace

std::shared_ptr<grpc::ChannelCredentials> channel_credentials(const Security& security) {
  if (!security.tls) return grpc::InsecureChannelCredentials();
  const auto certificates = load_certificates(*security.tls);
  tls::TlsChannelCredentialsOptions options;
  options.set_root_certificate_provider(certificates);
  options.set_identity_certificate_provider(certificates);
  // The chain is verified all the same. This leaves out only the comparison of host names.
  options.set_certificate_verifier(std::make_shared<tls::NoOpCertificateVerifier>());
  options.set_check_call_host(false);
  return tls::TlsCredentials(options);
}

std::shared_ptr<grpc::ServerCredentials> server_credentials(const Security& security) {
  if (!security.tls) return grpc::InsecureServerCredentials();
  const auto certificates = load_certificates(*security.tls);
  auto options = tls::TlsServerCredentialsOptions::Create(certificates);
  options->set_root_certificate_provider(certificates);
  options->set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  return tls::TlsServerCredentials(*options);
}

bool is_same_token(std::string_view given, std::string_view own) {
  return CRYPTO_memcmp(token_digest(given).data(), token_digest(own).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace reckon::distribute
