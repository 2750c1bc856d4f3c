#include "grpc/security.h"

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include <array>

#include "base/files.h"
#include "base/messages.h"

namespace reckon::distribute {
namespace {

namespace tls = grpc::experimental;

// gRPC would take any files, and then fail each handshake without saying why.
void check_certificates(const TlsFiles& files) {
  const auto expect = [](bool is_sound, const std::string& fault) {
    if (is_sound) return;
    const char* detail = "";
    const char* reason = ERR_reason_error_string(ERR_get_error_all(nullptr, nullptr, nullptr, &detail, nullptr));
    fail("For TLS, {}. OpenSSL says: {}", fault, *detail != 0 || reason == nullptr ? detail : reason);
  };
  ERR_clear_error();
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owner(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX* context = owner.get();
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });  // Or it would ask for one.
  expect(SSL_CTX_load_verify_locations(context, files.authority.c_str(), nullptr) == 1,
         files.authority + " must be the authority's certificate, in PEM");
  expect(SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) == 1,
         files.certificate + " must be a certificate, in PEM");
  expect(SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) == 1 &&
             SSL_CTX_check_private_key(context) == 1,
         fmt::format("{} must be the key of {}, in PEM and without a password", files.key, files.certificate));
  expect(SSL_CTX_build_cert_chain(context, SSL_BUILD_CHAIN_FLAG_UNTRUSTED) == 1,
         fmt::format("{} must be valid now, and signed by the authority {}", files.certificate, files.authority));
}

std::shared_ptr<tls::CertificateProviderInterface> load_certificates(const TlsFiles& files) {
  auto provider = std::make_shared<tls::InMemoryCertificateProvider>();
  absl::Status status = provider->UpdateRoot(read_file(files.authority));
  status.Update(provider->UpdateIdentityKeyCertPair(
      std::vector<tls::IdentityKeyOrSignerCertPair>{{read_file(files.key), read_file(files.certificate)}}));
  check_certificates(files);
  if (!status.ok()) fail("gRPC cannot use the certificate {}: {}", files.certificate, status.message());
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
