// What tasks send to a parameter server. Each part of an input is a message, to a server that has just started.
#include <algorithm>

#include "distribute/ps/server.h"
#include "distribute/wire.h"
#include "fuzz/target.h"
#include "ops/keyed/table.h"

namespace reckon::distribute {
namespace {

// It is the chief's to say how large the variables are, up to all the memory that there is.
bool asks_for_much_memory(const Request& request) {
  constexpr int64_t kMost = 1 << 10;
  const auto is_large = [](const Place& place) {
    return place.shape.num_elements() > kMost || place.shape.slice(1).num_elements() > kMost;
  };
  const auto makes_large = [](const Access& access) {
    if (access.by_key) return access.by_key->capacity > kMost;
    const Value& rows = access.data;
    return access.verb == Verb::kResize && rows.dtype() == DType::kInt64 && rows.size() == 1 &&
           rows.number<int64_t>() > kMost;
  };
  if (const auto* reset = std::get_if<Reset>(&request)) return std::ranges::any_of(reset->layout.places, is_large);
  const auto* exchange = std::get_if<Exchange>(&request);
  return exchange != nullptr && std::ranges::any_of(exchange->accesses, makes_large);
}

void answer_messages(std::string_view input) {
  Server server(/*longest_poll=*/std::chrono::milliseconds(0));
  std::string refusal;
  for (const std::string_view message : fuzz::split_parts(input)) {
    const Request request = decode<Envelope>(message).request;
    if (asks_for_much_memory(request)) return;
    const auto read_reply = [&]<class R>(const R&) {
      const auto reply = decode<Reply<R>>(server.answer(message));
      const auto* setback = std::get_if<Setback>(&reply);
      if (setback == nullptr || setback->kind != Setback::Kind::kRefused) return;
      // The server passes on whatever was thrown. Our errors are sentences, and the standard library's are not.
      refusal = setback->text;
      fuzz::require(refusal.ends_with('.'), "a refusal is clear, unlike " + refusal);
    };
    std::visit(read_reply, request);
  }
  server.status();
  if (!refusal.empty()) fail("{}", refusal);
}

class Script {
 public:
  /// The chief fills the server with these variables after the global step, and admits itself.
  Script(std::vector<Place> places, bool is_sync) {
    places.insert(places.begin(), {"step", DType::kInt64, {}});
    const Layout layout{std::move(places)};
    say(0, Reset{layout});
    say(0, Publish{{.is_sync = is_sync, .is_split = true, .shares = 2}, {{{1}}, {{2}}}, {"a", "b"}});
    say(0, Admit{.hold = 9});
  }

  Script& say(int64_t rank, Request request) {
    messages_.push_back(encode(Envelope{
        .from = {rank, "t"}, .number = std::ssize(messages_) + 1, .generation = 1, .request = std::move(request)}));
    return *this;
  }

  operator std::string() const { return fuzz::join_parts(messages_); }

 private:
  fuzz::Inputs messages_;
};

fuzz::Inputs conversations() {
  const Value ids = Value::of<int64_t>({1, 0}), pair = Value::of<float>({1, 2}), rate = Value::scalar(0.5F);
  const Value rows = Value::of<float>(pair.data<float>(), {2, 1});
  const Place table{"w", DType::kFloat32, {2, 1}, Place::kPartitioned};
  const Exchange commit{{{.verb = Verb::kAdd, .variables = {0}, .data = Value::scalar(int64_t{1})}},
                        Batch{0, 2, {{3}}}};
  const auto meet = [&](int64_t share) {
    return Meet{.batch = {share, 2},
                .parts = {{}, {.weight = 0}, {.is_rows = true}},
                .values = {Value::scalar(int64_t{2}), pair, rows}};
  };
  fuzz::Inputs inputs{
      Script({}, false)
          .say(0, Post{"k", "v"})
          .say(1, Fetch{0, "k"})
          .say(1, Join())
          .say(1, Beat())
          .say(1, Leave())
          .say(0, End()),
      Script({}, false).say(1, Admit()).say(0, commit).say(1, Admit{1, InputPositions{{4}}}).say(0, Pause()),
      Script({}, true).say(1, Admit()).say(1, meet(1)).say(0, meet(0)).say(1, Follow{0, 1}).say(0, commit)};

  for (const Access& access : Accesses{{Verb::kRead, {1}},
                                       {Verb::kCountZeros, {1}},
                                       {.verb = Verb::kGather, .variables = {1}, .ids = ids},
                                       {.verb = Verb::kAssign, .variables = {1}, .data = rows},
                                       {.verb = Verb::kScatterAdd, .variables = {1}, .ids = ids, .data = rows},
                                       {Verb::kApply, {1, 2, 3}, kernels::Adam(), rate, {}, rows},
                                       {Verb::kApplyRows, {1, 2, 3}, kernels::Ftrl(), rate, ids, rows},
                                       {Verb::kApplyToAll, {1, 2}, kernels::Momentum(), rate, ids, rows}}) {
    inputs.push_back(Script({table, table, table}, false).say(0, Exchange{{access}}));
  }

  // A keyed table: its keys, uses, state, waiting keys, initial rows, weights and one slot.
  const auto growing = [](DType dtype, const Shape& shape) { return Place{"k", dtype, shape, 0, /*grows=*/true}; };
  const Place longs = growing(DType::kInt64, {0}), weights = growing(DType::kFloat32, {0, 1});
  const Value keys = Value::of<int64_t>({7, 8}), state = Value::of<int64_t>({keyed::kFormatVersion, 0, 0});
  const ByKey limits{.min_count = 1, .capacity = 2, .fills = Value::of<float>({0})};
  const auto admit = [&](const Value& met) {
    return Access{.verb = Verb::kAdmit, .variables = {1, 2, 3, 4, 5, 6, 7}, .ids = met, .data = ids, .by_key = limits};
  };
  inputs.push_back(
      Script({longs,
              growing(DType::kUInt8, {0}),
              {"s", DType::kInt64, state.shape()},
              longs,
              {"i", DType::kFloat32, {keyed::kInitialRows, 1}},
              weights,
              weights},
             false)
          .say(0, Exchange{{{.verb = Verb::kAssign, .variables = {3}, .data = state}, admit(keys)}})
          .say(0, Exchange{{admit(Value::of<int64_t>({9, 7})),
                            {Verb::kApplyRows, {6, 7, 1}, kernels::Adagrad(), rate, keys, rows, limits},
                            {.verb = Verb::kGather, .variables = {6, 1}, .ids = keys, .by_key = limits},
                            {Verb::kCountRows, {6}},
                            {.verb = Verb::kResize, .variables = {6}, .data = Value::scalar(int64_t{3})}}}));
  return inputs;
}

}  // namespace
}  // namespace reckon::distribute

const reckon::fuzz::Target reckon::fuzz::kMessages{"messages", distribute::conversations, distribute::answer_messages};
