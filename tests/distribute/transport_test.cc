#include "distribute/transport.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <latch>
#include <random>
#include <thread>

#include "distribute/address.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/variable_setting.h"

namespace reckon::distribute {
namespace {

constexpr Seconds kLong{60};

std::string random_bytes(size_t size, uint32_t seed) {
  std::string bytes(size, 0);
  std::ranges::generate(bytes, [random = std::minstd_rand(seed)]() mutable { return static_cast<char>(random()); });
  return bytes;
}

class Transport : public testing::Test, public Scratch {
 protected:
  std::unique_ptr<Listener> echo(const ClusterOptions& options = {}) {
    return listen(address, options, [this](std::string_view request) {
      ++handled;
      return std::string(request);
    });
  }

  std::string ask(const ClusterOptions& options = {}) { return connect(address, options)->call("hello", kLong).get(); }

  // A plain socket to the port at `host`; -1 if nothing listens there.
  int dial(const char* host) const {
    const sockaddr_in place{AF_INET, htons(Address::parse(address)->port), {inet_addr(host)}};
    const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    if (::connect(descriptor, reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0) return descriptor;
    close(descriptor);
    return -1;
  }

  // A new authority, and a certificate that it has signed.
  TlsFiles certify(const std::string& name) const {
    const std::string script = fmt::format(
        "cd {0} && new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes' && "
        "$new -subj /CN={1}-authority -keyout {1}-ca.key -out {1}-ca.pem 2>log && "
        "$new -subj /CN=task -CA {1}-ca.pem -CAkey {1}-ca.key -keyout {1}.key -out {1}.pem 2>log",
        path(), name);
    EXPECT_EQ(std::system(script.c_str()), 0) << read("log");  // NOLINT(bugprone-command-processor)
    return {path(name + ".pem"), path(name + ".key"), path(name + "-ca.pem")};
  }

  ReservedPort port;
  const std::string address = port.address();
  std::atomic<int> handled = 0;
};

TEST_F(Transport, CarriesMessagesOfAnySizeToTheirOwnCallers) {
  const VariableSetting proxy("http_proxy", "http://" + address);
  const CapturedLog log;
  const auto listener = echo();
  const auto channel = connect(address, {});
  std::vector<std::string> requests;
  std::vector<std::future<std::string>> replies;
  for (const size_t size : {0, 1, 70'000, 9'000'000}) {
    replies.push_back(channel->call(requests.emplace_back(random_bytes(size, 1)), kLong));
  }
  for (size_t i = replies.size(); i-- > 0;) EXPECT_TRUE(replies[i].get() == requests[i]) << i;
  for (const std::string& request : requests) EXPECT_TRUE(channel->call(request, kLong).get() == request);
  EXPECT_EQ(log.text(), "");
}

TEST_F(Transport, AHundredCallsBlockAtOnce) {
  std::latch everyone(100);
  const auto listener = listen(address, {}, [&](std::string_view request) {
    everyone.arrive_and_wait();
    return std::string(request);
  });
  const auto channel = connect(address, {});
  std::vector<std::future<std::string>> replies(100);
  for (int i = 0; i < 100; ++i) replies[i] = channel->call(std::to_string(i), kLong);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(replies[i].get(), std::to_string(i));
}

TEST_F(Transport, ALateReplyIsNotTakenForTheNextOne) {
  std::latch released(1);
  const auto listener = listen(address, {}, [&](std::string_view request) {
    if (request == "slow") released.wait();
    return std::string(request);
  });
  const auto channel = connect(address, {});
  EXPECT_EQ(channel->call("first", kLong).get(), "first");
  EXPECT_TRUE(throws<Unreachable>([&] { channel->call("slow", Seconds(0.05)).get(); }, {address, "within 0.05 s"}));
  channel->call("dropped", kLong);
  released.count_down();
  EXPECT_EQ(channel->call("next", kLong).get(), "next");
}

TEST_F(Transport, TheFirstCallAfterARestartGetsThrough) {
  const auto channel = connect(address, {});
  for (int round = 0; round < 3; ++round) {
    EXPECT_TRUE(throws<Unreachable>([&] { channel->call("anyone?", kLong).get(); }, {address}));
    const auto listener = echo();
    EXPECT_EQ(channel->call("hello", kLong).get(), "hello");
  }
}

TEST_F(Transport, AReplyUnderWayOutlivesBothEnds) {
  std::latch entered(1);
  auto listener = listen(address, {}, [&](std::string_view) {
    entered.count_down();
    for (int descriptor = 0; (descriptor = dial("127.0.0.1")) >= 0; usleep(5000)) close(descriptor);
    return std::string(1'000'000, 'x');
  });
  std::future<std::string> reply = connect(address, {})->call("last", kLong);
  entered.wait();
  listener.reset();
  EXPECT_EQ(reply.get().size(), 1'000'000);
}

TEST_F(Transport, ListensOnItsAddressAlone) {
  auto listener = echo();
  EXPECT_EQ(dial("127.0.0.2"), -1);
  EXPECT_TRUE(throws<IoError>([&] { echo(); }, {address, "in use"}));
  EXPECT_TRUE(throws([&] { listen("127.0.0.1:0", {}, nullptr); }, {"HOST:PORT"}));

  listener.reset();
  const std::string named = Address{"localhost", Address::parse(address)->port}.text();
  listener = listen(named, {}, [](std::string_view) { return "named"; });
  EXPECT_EQ(dial("127.0.0.2"), -1);
  EXPECT_EQ(ask(), "named");
}

TEST_F(Transport, AWrongTokenNeverReachesTheHandler) {
  const auto listener = echo({.token = "secret \xff"});
  for (const char* token : {"", "secret", "secret \xfe"}) {
    EXPECT_TRUE(throws<FailedPrecondition>([&] { ask({.token = token}); }, {address, "RECKON_CLUSTER_TOKEN"}));
  }
  EXPECT_EQ(handled, 0);
  const VariableSetting token("RECKON_CLUSTER_TOKEN", "secret \xff");
  EXPECT_EQ(ask(), "hello");
}

TEST_F(Transport, EachEndOfTlsChecksTheOther) {
  const TlsFiles ours = certify("ours");
  const TlsFiles theirs = certify("theirs");
  const auto listener = echo({.tls = ours});
  EXPECT_TRUE(throws<FailedPrecondition>([&] { ask({.tls = theirs}); }, {"TLS", "authority"}));
  EXPECT_TRUE(throws([&] { ask({.tls = TlsFiles{theirs.certificate, theirs.key, ours.authority}}); }, {"signed by"}));
  const TlsFiles untrusted{theirs.certificate, theirs.key,
                           write("both.pem", read("ours-ca.pem") + read("theirs-ca.pem"))};
  EXPECT_TRUE(throws<Unreachable>([&] { ask({.tls = untrusted}); }, {"TLS", "certificate"}));
  EXPECT_TRUE(throws<Unreachable>([&] { ask(); }, {"TLS"}));
  EXPECT_EQ(handled, 0);

  const VariableSetting certificate("RECKON_TLS_CERTIFICATE", ours.certificate);
  const VariableSetting key("RECKON_TLS_KEY", ours.key);
  EXPECT_TRUE(throws([&] { ask(); }, {"Set RECKON_TLS_AUTHORITY"}));
  const VariableSetting authority("RECKON_TLS_AUTHORITY", ours.authority);
  EXPECT_EQ(ask(), "hello");
}

TEST_F(Transport, TlsNeverFallsBackAndNamesABadFile) {
  const TlsFiles ours = certify("ours");
  const auto listener = echo();
  EXPECT_TRUE(throws<FailedPrecondition>([&] { ask({.tls = ours}); }, {"TLS"}));
  const auto with_key = [&](const std::string& key) { ask({.tls = TlsFiles{ours.certificate, key, ours.authority}}); };
  EXPECT_TRUE(throws<NotFound>([&] { with_key(path("none.key")); }, {"none.key"}));
  EXPECT_TRUE(throws([&] { with_key(write("empty.key", "")); }, {"empty.key", "PEM"}));
  EXPECT_TRUE(throws([&] { with_key(path("ours-ca.key")); }, {"ours-ca.key must be the key of", "ours.pem"}));
  EXPECT_EQ(handled, 0);
}

TEST_F(Transport, GarbageOnThePortChangesNothing) {
  const auto listener = echo();
  for (uint32_t seed = 1; seed <= 20; ++seed) {
    const std::string bytes = (seed % 2 == 0 ? "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" : "") + random_bytes(2000, seed);
    const int descriptor = dial("127.0.0.1");
    EXPECT_GT(send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL), 0);
    close(descriptor);
  }
  EXPECT_EQ(ask(), "hello");
  EXPECT_EQ(handled, 1);
}

TEST_F(Transport, AProcessExitsWithCallsUnderWay) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    std::filesystem::remove(path());
    const auto listener = echo();
    const auto channel = connect(address, {});
    channel->call("first", kLong).get();
    [[maybe_unused]] const std::future<std::string> reply = channel->call("second", kLong);
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "^$");
}

// In a network namespace of its own, which has no address and no way out.
TEST(TransportOffLoopback, WarnsWithoutTlsAndRefusesAnothersAddress) {
  bool may_isolate = false;
  std::thread([&] { may_isolate = unshare(CLONE_NEWNET) == 0; }).join();
  if (!may_isolate) GTEST_SKIP() << "Making a network namespace needs root.";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    if (unshare(CLONE_NEWNET) != 0) std::exit(1);
    listen("0.0.0.0:2222", {}, nullptr);
    listen("0.0.0.0:2222", {.token = "secret"}, nullptr);
    std::exit(throws<IoError>([] { listen("[::2]:2222", {}, nullptr); }, {"not an address of this machine"}) ? 0 : 2);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "without a token or TLS.*\n.*without TLS: the token");
}

}  // namespace
}  // namespace reckon::distribute
