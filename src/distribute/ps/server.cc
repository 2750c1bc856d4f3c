#include "distribute/ps/server.h"

#include <algorithm>

#include "distribute/wire.h"

namespace reckon::distribute {
namespace {

template <class R, class... Kinds>
constexpr bool kIsAnyOf = (std::is_same_v<R, Kinds> || ...);

template <class R>
constexpr bool kIsChiefs = kIsAnyOf<R, Reset, Publish, Pause, End>;
template <class R>
constexpr bool kNeedsGate = kIsAnyOf<R, Admit, Pause, Meet, Follow>;
template <class R>
constexpr bool kNeedsGeneration = kNeedsGate<R> || kIsAnyOf<R, Publish, Exchange>;
// Others may wait for what any other request does.
template <class R>
constexpr bool kIsQuiet = kIsAnyOf<R, Beat, Fetch, Follow>;

template <class Answer>
bool must_wait(const std::variant<Setback, Answer>& reply) {
  const Setback* setback = std::get_if<Setback>(&reply);
  return setback != nullptr && setback->kind == Setback::Kind::kWait;
}

Envelope open_envelope(std::string_view message) {
  uint32_t version = 0;
  WireReader{message}(version);
  if (version != kProtocolVersion) {
    fail("A message is of protocol version {}, and this task speaks {}. Run one version of Reckon in all tasks.",
         version, kProtocolVersion);
  }
  auto envelope = decode<Envelope>(message);
  // The name goes into errors and other tasks' logs.
  const bool is_named = std::ranges::all_of(envelope.from.name, [](char c) { return c >= ' ' && c <= '~'; });
  if (!is_named || envelope.from.rank < kEvaluatorRank || envelope.number < 0) fail("A message has no valid sender.");
  return envelope;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only if there is no memory for the refusal
std::string Server::answer(std::string_view message) noexcept {
  try {
    const Envelope envelope = open_envelope(message);
    return std::visit([&](const auto& request) { return encode(settle(envelope, request)); }, envelope.request);
  } catch (const std::exception& error) {
    return encode(Reply<Post>(Setback{Setback::Kind::kRefused, error.what()}));
  }
}

template <class R>
Reply<R> Server::settle(const Envelope& envelope, const R& request) {
  if (kIsChiefs<R> && envelope.from.rank != kChiefRank) fail("A request that only the chief may make is another's.");
  const auto until = std::chrono::steady_clock::now() + longest_poll_;
  std::unique_lock lock(mutex_);
  for (bool is_first = true;; is_first = false) {
    Reply<R> reply = attempt(envelope, request);
    if (!kIsQuiet<R> && (is_first || !must_wait(reply))) changed_.notify_all();
    if (!must_wait(reply) || std::chrono::steady_clock::now() >= until) return reply;
    changed_.wait_until(lock, until);
  }
}

template <class R>
Reply<R> Server::attempt(const Envelope& envelope, const R& request) {
  if (std::optional<Setback> setback = receive(envelope)) return std::move(*setback);
  if (ending_ && !kIsAnyOf<R, Beat, Leave, End>) {
    if (!ending_->failure.empty()) return Setback{Setback::Kind::kFailed, ending_->failure};
    // The hooks of a trainer may still read variables, and it should hear where the job ended.
    if (!kIsAnyOf<R, Exchange, Admit> || envelope.generation != generation_) return Setback{Setback::Kind::kOver};
  }
  if (kNeedsGeneration<R> && (generation_ == 0 || envelope.generation != generation_ || (kNeedsGate<R> && !gate_))) {
    return Setback{Setback::Kind::kOutdated};
  }
  return handle(envelope, request);
}

void Server::catch_up() {
  roster_.tick();
  if (gate_) gate_->drop_the_lost();
}

std::optional<Setback> Server::receive(const Envelope& envelope) {
  catch_up();
  const Sender& sender = envelope.from;
  if (ending_ && sender.job > ending_->job) return Setback{.text = "the servers to end the job before"};
  if (sender.rank != kChiefRank && roster_.is_ahead_of_chief(sender)) return roster_.wait_for(kChiefRank);
  switch (roster_.hear(sender)) {
    case Roster::Arrival::kTwin:
      // A second chief fails on the folder's lock, and must not end the job once the first has stopped.
      if (const auto* end = std::get_if<End>(&envelope.request); end != nullptr && !end->failure.empty()) {
        return Setback{Setback::Kind::kRefused, "The job has another chief."};
      }
      return Setback{.text = fmt::format("another process that is {} too to stop", sender.name)};
    case Roster::Arrival::kNew:
      latest_.erase(sender.rank);
      std::erase_if(notes_, [&](const auto& note) { return note.first.first == sender.rank; });
      if (gate_) gate_->drop(sender.rank);
      break;
    case Roster::Arrival::kKnown:
      break;
  }
  if (envelope.number == 0) return std::nullopt;
  Latest& latest = latest_[sender.rank];
  if (envelope.number < latest.number) return Setback{Setback::Kind::kRefused, "The sender has since moved on."};
  if (envelope.number > latest.number) latest = {envelope.number};
  return std::nullopt;
}

bool Server::all_have_left() const {
  return std::ranges::none_of(roster_.attendance(),
                              [](const Attendee& task) { return task.is_present && task.rank != kChiefRank; });
}

Server::Status Server::status() {
  const std::lock_guard lock(mutex_);
  catch_up();
  if (!ending_) return {roster_.silence(kChiefRank)};
  // A mistake in the job ends it at once, and leaves no marker for the tasks that are still starting.
  const bool may_have_latecomers = !ending_->failure.empty() && roster_.now() < kLeaseSeconds;
  return {0, roster_.now() - ending_->time, all_have_left() && !may_have_latecomers, ending_->failure};
}

Reply<Beat> Server::handle(const Envelope& envelope, const Beat&) {
  return Beat::Answer{life_, envelope.from.rank == kChiefRank ? roster_.attendance() : std::vector<Attendee>()};
}

Reply<Post> Server::handle(const Envelope& envelope, const Post& request) {
  notes_[{envelope.from.rank, request.key}] = request.text;
  return Nothing();
}

Reply<Fetch> Server::handle(const Envelope&, const Fetch& request) {
  const auto found = notes_.find({request.author, request.key});
  const bool is_stale = request.author == kChiefRank && !roster_.is_present(kChiefRank);  // The next may differ.
  if (found == notes_.end() || found->second == request.known || is_stale) return roster_.wait_for(request.author);
  return Reply<Fetch>(std::in_place_index<1>, found->second);
}

Reply<Reset> Server::handle(const Envelope& envelope, const Reset& request) {
  if (envelope.generation == 0) fail("A generation cannot be 0.");
  if (envelope.generation == generation_) return Nothing();
  shard_.reset(request.layout, request.server);
  gate_.reset();
  generation_ = envelope.generation;
  return Nothing();
}

Reply<Publish> Server::handle(const Envelope&, const Publish& request) {
  if (!gate_) gate_.emplace(roster_, request, shard_.global_step());
  return Nothing();
}

Reply<Join> Server::handle(const Envelope&, const Join& request) {
  if (request.spoiled == generation_) gate_.reset();
  if (!gate_) return roster_.wait_for(kChiefRank);
  return Join::Answer{generation_, gate_->terms(), gate_->progress()};
}

Reply<Admit> Server::handle(const Envelope& envelope, const Admit& request) {
  const int64_t rank = envelope.from.rank;
  if (rank == kEvaluatorRank || (request.hold && rank != kChiefRank)) fail("{} cannot ask that.", envelope.from.name);
  if (ending_) return Admit::Answer{Admit::Verdict::kOver, gate_->progress()};
  if (rank == kChiefRank && !input_failure_.empty()) {
    return Admit::Answer{.verdict = Admit::Verdict::kInputFailed, .failure = input_failure_};
  }
  return gate_->admit(rank, request);
}

Reply<Pause> Server::handle(const Envelope&, const Pause&) { return gate_->pause(); }

Reply<Exchange> Server::handle(const Envelope& envelope, const Exchange& request) {
  const int64_t rank = envelope.from.rank;
  Latest& latest = latest_[rank];
  if (envelope.number == 0) fail("An exchange has no number.");
  if (latest.answer) return *latest.answer;
  if (request.commit && !gate_) return Setback{Setback::Kind::kOutdated};
  if (request.commit && !gate_->may_commit(rank, *request.commit)) return Setback{Setback::Kind::kVoid};

  Exchange::Answer answer{shard_.run(request.accesses)};
  if (gate_) {
    gate_->set_global_step(shard_.global_step());
    if (request.commit) gate_->commit(rank, *request.commit);
    answer.progress = gate_->progress();
  }
  if (request.commit || std::ranges::any_of(request.accesses, writes, &Access::verb)) latest.answer = answer;
  return answer;
}

Reply<Meet> Server::handle(const Envelope& envelope, const Meet& request) {
  return gate_->meet(envelope.from.rank, request);
}

Reply<Follow> Server::handle(const Envelope& envelope, const Follow& request) {
  return gate_->follow(envelope.from.rank, request);
}

Reply<Leave> Server::handle(const Envelope& envelope, const Leave& request) {
  roster_.see_off(envelope.from.rank);
  if (input_failure_.empty()) input_failure_ = request.failure;
  return Nothing();
}

Reply<End> Server::handle(const Envelope& envelope, const End& request) {
  if (!ending_) ending_ = {roster_.now(), envelope.from.job, request.failure};
  for (const Attendee& task : roster_.attendance()) {
    if (task.is_present && task.rank != kChiefRank) {
      return Setback{.text = task.name, .seconds = roster_.now() - ending_->time};
    }
  }
  return Nothing();
}

}  // namespace reckon::distribute
