#include "distribute/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <thread>

#include "base/messages.h"

namespace reckon::distribute {
namespace {

// With SO_REUSEADDR, as gRPC's has: a port is then taken by a listener, and not by the connections that one left.
// Returns -1 and leaves errno if that fails.
int bound_socket(const sockaddr* place, socklen_t size) {
  const int descriptor = socket(place->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return -1;
  const int on = 1;
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(descriptor, place, size) == 0) return descriptor;
  const int error = errno;
  close(descriptor);
  errno = error;
  return -1;
}

bool is_numeric_host(const std::string& host) {
  in_addr number{};
  return host.find(':') != std::string::npos || inet_pton(AF_INET, host.c_str(), &number) == 1;
}

// Sets `fault` if it finds none.
std::vector<Address> probe_addresses(const Address& address, std::string& fault) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &first)) {
    fault = fmt::format("its name does not resolve ({})", gai_strerror(error));
    return {};
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  std::vector<Address> found;
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    std::array<char, NI_MAXHOST> number{};
    getnameinfo(each->ai_addr, each->ai_addrlen, number.data(), number.size(), nullptr, 0, NI_NUMERICHOST);
    const Address own{number.data(), address.port};
    if (const int descriptor = bound_socket(each->ai_addr, each->ai_addrlen); descriptor >= 0) {
      close(descriptor);
      if (std::ranges::find(found, own) == found.end()) found.push_back(own);
    } else if (errno == EADDRNOTAVAIL || errno == EAFNOSUPPORT) {
      fault = fmt::format("{} is not an address of this machine", own.host);
    } else {
      fail<IoError>("Cannot listen on {}: {}. Stop what is using the port, or give this task another.", address.text(),
                    std::strerror(errno));
    }
  }
  return found;
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  const bool has_brackets = host.starts_with('[') && host.ends_with(']');
  if (has_brackets) host = host.substr(1, host.size() - 2);
  const auto is_allowed = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || (has_brackets && c == ':');
  };
  uint16_t port = 0;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data() + colon + 1, end, port);
  if (host.empty() || !std::ranges::all_of(host, is_allowed) || error != std::errc() || rest != end) {
    return std::nullopt;
  }
  return Address{std::string(host), port};
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

bool Address::is_loopback() const {
  return host == "::1" || host.starts_with("127.") || host.starts_with("::ffff:127.");
}

std::vector<Address> free_addresses(const Address& address, Seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (bool is_first = true;; is_first = false) {
    std::string fault;
    if (std::vector<Address> found = probe_addresses(address, fault); !found.empty()) return found;
    if (is_numeric_host(address.host) || std::chrono::steady_clock::now() >= deadline) {
      fail<IoError>("Cannot listen on {}: {}. Check that TF_CONFIG's task is the one that runs on this machine.",
                    address.text(), fault);
    }
    if (is_first) notice("Waiting up to {:g} s to listen on {}: {}.", patience.count(), address.text(), fault);
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
}

// A socket that is bound and does not listen keeps the port from those who ask for any free one.
ReservedPort::ReservedPort() {
  sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof place;
  socket_ = bound_socket(reinterpret_cast<sockaddr*>(&place), size);
  if (socket_ < 0) fail<IoError>("Cannot get a port on 127.0.0.1: {}.", std::strerror(errno));
  getsockname(socket_, reinterpret_cast<sockaddr*>(&place), &size);
  address_ = Address{"127.0.0.1", ntohs(place.sin_port)}.text();
}

ReservedPort::~ReservedPort() { close(socket_); }

}  // namespace reckon::distribute
