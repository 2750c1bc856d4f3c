#include "distribute/ps/link.h"

#include <algorithm>
#include <thread>

namespace reckon::distribute {
namespace {

constexpr std::chrono::milliseconds kRetryPause{50};
constexpr Seconds kLongestTimeout{30};
constexpr Seconds kOfferTimeout{1.5};

}  // namespace

Link::Link(Sender self, std::vector<Peer> servers, Seconds timeout, std::function<void(bool)> on_wait)
    : self_(std::move(self)),
      servers_(std::move(servers)),
      timeout_(timeout),
      on_wait_(std::move(on_wait)),
      patience_(timeout) {}

Link::Call Link::send(Request request, int64_t server) {
  Call call{server, encode(Envelope{kProtocolVersion, self_, ++number_, generation_, std::move(request)})};
  resend(call, kFirstTimeout);
  return call;
}

void Link::resend(Call& call, Seconds timeout) {
  call.reply = servers_[call.server].channel->call(call.message, std::min(timeout, timeout_));
}

std::future<std::string> Link::dispatch(Request request, int64_t server) const {
  const Seconds timeout = std::holds_alternative<Post>(request) ? kLongestTimeout : kOfferTimeout;
  return servers_[server].channel->call(encode(Envelope{.from = self_, .request = std::move(request)}), timeout);
}

// A request that used up its time may be a large one, so the next try gets twice as long.
std::string Link::reach(Call& call) {
  const Clock::time_point start = Clock::now();
  std::string cause;
  for (Seconds timeout = kFirstTimeout;; resend(call, timeout)) {
    const Clock::time_point sent = Clock::now();
    try {
      std::string reply = call.reply.get();
      if (!cause.empty()) patience_.stop_waiting();  // The server is back, even if it replies with a setback.
      return reply;
    } catch (const Unreachable& error) {
      cause = error.what();
      if (Clock::now() - sent > timeout / 2) timeout = std::min(2 * timeout, kLongestTimeout);
    }
    on_wait_(/*is_missing=*/true);
    patience_.wait_for({.text = servers_[call.server].name, .seconds = Seconds(Clock::now() - start).count()}, cause);
    std::this_thread::sleep_for(kRetryPause);
  }
}

std::vector<Exchange::Answer> Link::ask_each(std::vector<std::pair<int64_t, Exchange>> requests) {
  std::vector<Call> calls;
  calls.reserve(requests.size());
  for (auto& [server, request] : requests) calls.push_back(send(std::move(request), server));
  std::vector<Exchange::Answer> answers;
  answers.reserve(calls.size());
  for (Call& call : calls) answers.push_back(await<Exchange>(call));
  return answers;
}

void Link::put_up_with(const Setback& setback) {
  if (setback.kind != Setback::Kind::kWait) patience_.forget();
  switch (setback.kind) {
    case Setback::Kind::kWait:
      on_wait_(/*is_missing=*/false);
      return patience_.wait_for(setback);
    case Setback::Kind::kOutdated:
      throw Outdated();
    case Setback::Kind::kVoid:
      throw StepVoided();
    case Setback::Kind::kOver:
      throw JobOver();
    case Setback::Kind::kFailed:
      refuse_failed_job(setback.text);
    default:
      throw InvalidArgument(setback.text);
  }
}

void refuse_failed_job(const std::string& failure) {
  fail<FailedPrecondition>("The chief has ended the job with an error: {}", failure);
}

}  // namespace reckon::distribute
