#include "distribute/ps/link.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>

#include "distribute/address.h"
#include "estimator/cluster/membership.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon::distribute {
namespace {

using testing::HasSubstr;
using testing::Not;

// Gives these replies in turn. In the place of one that is missing, the server cannot be reached.
class ScriptedChannel : public Channel {
 public:
  using Script = std::deque<std::optional<Reply<Post>>>;

  explicit ScriptedChannel(Script script) : script_(std::move(script)) {}

  std::future<std::string> call(std::string, Seconds) override {
    std::optional<Reply<Post>> reply = script_.at(0);
    script_.pop_front();
    return std::async(std::launch::deferred, [reply]() mutable -> std::string {
      if (!reply) throw Unreachable("Connection refused");
      return encode(*reply);
    });
  }

 private:
  Script script_;
};

// A wait that is said to have lasted so long is announced at once.
const Setback kLongWait{.text = "ps 0", .seconds = 10};
const Setback kVoided{.kind = Setback::Kind::kVoid};

void post_through(ScriptedChannel::Script script) {
  std::vector<Peer> servers;
  servers.push_back({"ps 0", std::make_unique<ScriptedChannel>(std::move(script))});
  Link({}, std::move(servers), Seconds(3600), [](bool) {}).ask(Post());
}

TEST(Link, AServerThatIsBackEndsTheWaitEvenWithASetback) {
  const CapturedLog log;
  EXPECT_THROW(post_through({kLongWait, std::nullopt, kVoided}), StepVoided);
  EXPECT_THAT(log.text(), testing::ContainsRegex("Waiting for ps 0.*Done waiting for ps 0\\."));
}

TEST(Link, ASetbackAloneDoesNotSayThatTheWaitIsDone) {
  const CapturedLog log;
  EXPECT_THROW(post_through({kLongWait, kVoided}), StepVoided);
  EXPECT_THAT(log.text(), testing::AllOf(HasSubstr("Waiting for ps 0"), Not(HasSubstr("Done"))));
}

TEST(Link, AnAnswerEndsTheWaitOnce) {
  const CapturedLog log;
  post_through({kLongWait, std::nullopt, Nothing()});
  EXPECT_THAT(log.text(), testing::AllOf(HasSubstr("Done waiting"), Not(testing::ContainsRegex("Done.*Done"))));
}

TEST(Membership, AWorkerTakesLeaveOfEveryServer) {
  struct Host {
    ReservedPort port;
    Server server;
    std::atomic<bool> was_told = false;
    std::unique_ptr<Listener> listener = listen(port.address(), {}, [this](std::string_view request) {
      if (std::holds_alternative<Leave>(decode<Envelope>(request).request)) was_told = true;
      return server.answer(request);
    });
  };
  std::array<Host, 3> hosts;
  Task task{.role = Role::kWorker, .rank = 1, .name = "worker 0", .trainers = {"chief", "worker 0"}};
  for (const Host& host : hosts) task.servers.push_back(host.port.address());
  const Scratch scratch;
  const ClusterOptions options;
  const Mission mission;
  const EndMarker marker(scratch.path(), task, mission, 0);

  Membership membership(task, options, mission, marker, 0);
  for (int64_t server = 0; server < std::ssize(hosts); ++server) membership.link().ask(Beat(), server);
  membership.close();
  for (const Host& host : hosts) EXPECT_TRUE(host.was_told);
}

}  // namespace
}  // namespace reckon::distribute
