#include "distribute/ps/server.h"

#include <gmock/gmock.h>

#include "distribute/wire.h"
#include "reckon/reckon.h"

namespace reckon::distribute {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Verdict = Admit::Verdict;

constexpr uint64_t kGeneration = 7;
constexpr int64_t kTable = 1, kSlot = 2;

Value floats(const std::vector<float>& elements) { return Value::of(elements); }
Value ids(const std::vector<int64_t>& elements) { return Value::of(elements); }

Access add_to_table() {
  return {.verb = Verb::kScatterAdd, .variables = {kTable}, .ids = ids({1}), .data = floats({2})};
}
Access count_step() { return {.verb = Verb::kAdd, .variables = {0}, .data = Value::scalar(int64_t{1})}; }

class ParameterServer : public testing::Test {
 protected:
  ParameterServer() {
    ask(0, Reset{layout});
    ask(0, Publish{{.layout = layout, .is_split = true, .shares = 2}, {{{10}}, {{20}}}});
  }

  std::string message(int64_t rank, Request request) {
    return encode(Envelope{kProtocolVersion,
                           {rank, fmt::format("task {}", rank), lives[rank]},
                           ++number,
                           kGeneration,
                           std::move(request)});
  }
  template <class R>
  Reply<R> reply(int64_t rank, R request) {
    return decode<Reply<R>>(server.answer(message(rank, std::move(request))));
  }
  template <class R>
  typename R::Answer ask(int64_t rank, R request) {
    return std::get<1>(reply(rank, std::move(request)));
  }
  template <class R>
  Setback setback(int64_t rank, R request) {
    return std::get<0>(reply(rank, std::move(request)));
  }
  Value table() { return ask(0, Exchange{{{Verb::kRead, {kTable}}}}).results[0]; }

  const Layout layout{
      {{"global_step", DType::kInt64, {}}, {"table", DType::kFloat32, {3}}, {"slot", DType::kFloat32, {3}}}};
  Server server;
  std::map<int64_t, uint64_t> lives;
  int64_t number = 0;
};

TEST_F(ParameterServer, ARetriedUpdateIsAppliedOnce) {
  ask(0, Admit{.hold = 9});
  const std::string update = message(0, Exchange{{add_to_table(), count_step()}, Batch{0, 5, {{11}}}});
  const std::string first = server.answer(update);
  EXPECT_EQ(server.answer(update), first);
  EXPECT_EQ(table(), floats({0, 2, 0}));
  EXPECT_EQ(std::get<0>(decode<Reply<Exchange>>(server.answer(update))).kind, Setback::Kind::kRefused);
  const Pause::Answer standing = ask(0, Pause());
  EXPECT_EQ(standing.progress.global_step, 1);
  EXPECT_EQ(standing.progress.examples, 5);
  EXPECT_THAT(standing.shares, ElementsAre(InputPositions{{11}}, InputPositions{{20}}));
}

TEST_F(ParameterServer, AnUnsoundAccessLeavesThoseBeforeItUndone) {
  const auto update = [](std::vector<int64_t> variables, Value rate) {
    return Access{Verb::kApply, std::move(variables), kernels::Adagrad{0}, std::move(rate), {}, floats({1, 1, 1})};
  };
  for (const Access& unsound : Accesses{{Verb::kRead, {3}},
                                        {.verb = Verb::kGather, .variables = {kTable}, .ids = ids({3})},
                                        {.verb = Verb::kGather, .variables = {0}, .ids = ids({0})},
                                        {.verb = Verb::kAssign, .variables = {kTable}, .data = floats({1})},
                                        {.verb = Verb::kAdd, .variables = {kTable}, .data = ids({1, 2, 3})},
                                        {.verb = Verb::kResize, .variables = {kTable}, .data = ids({9})},
                                        {.verb = Verb::kAdmit, .variables = {kTable}, .ids = ids({1})},
                                        {.verb = Verb::kGather, .variables = {kTable}, .by_key = ByKey()},
                                        update({kTable}, Value::scalar(1.0F)),
                                        update({kTable, kTable}, Value::scalar(1.0F)),
                                        update({kTable, 0}, Value::scalar(1.0F)),
                                        update({kTable, kSlot}, {})}) {
    EXPECT_THAT(setback(0, Exchange{{add_to_table(), unsound}}).text, HasSubstr("unsound"));
  }
  EXPECT_EQ(table(), floats({0, 0, 0}));
}

TEST_F(ParameterServer, AMalformedMessageGetsAnErrorAndChangesNothing) {
  const std::string whole = message(1, Exchange{{add_to_table()}});
  const auto is_refused = [&](const std::string& bytes) {
    return std::get<0>(decode<Reply<Exchange>>(server.answer(bytes))).kind == Setback::Kind::kRefused;
  };
  for (size_t size = 0; size < whole.size(); ++size) EXPECT_TRUE(is_refused(whole.substr(0, size))) << size;
  EXPECT_TRUE(is_refused(whole + '\0'));
  EXPECT_TRUE(is_refused(static_cast<char>(kProtocolVersion + 1) + whole.substr(1)));
  EXPECT_THAT(setback(1, Reset{layout}).text, HasSubstr("only the chief"));
  EXPECT_EQ(table(), floats({0, 0, 0}));
}

TEST_F(ParameterServer, ASendersNameMustBePrintable) {
  for (const std::string& name : {std::string(1, '\0'), std::string("\x1b[2J")}) {
    const std::string bytes =
        encode(Envelope{.from = {1, name}, .generation = kGeneration, .request = Admit{.hold = 9}});
    EXPECT_EQ(std::get<0>(decode<Reply<Admit>>(server.answer(bytes))).text, "A message has no valid sender.");
  }
}

TEST_F(ParameterServer, ABatchMustHaveAPossibleNumberOfRows) {
  ask(0, Admit{.hold = 9});
  for (const int64_t rows : {int64_t{-1}, std::numeric_limits<int64_t>::max()}) {
    EXPECT_THAT(setback(0, Exchange{{add_to_table()}, Batch{0, rows}}).text, HasSubstr("cannot have"));
  }
  EXPECT_EQ(table(), floats({0, 0, 0}));
}

TEST_F(ParameterServer, OnlyAsManyStepsStartAsAreLeftBeforeTheHold) {
  EXPECT_EQ(setback(1, Admit()).text, "task 0");
  EXPECT_EQ(ask(0, Admit{.hold = 1}).verdict, Verdict::kGo);
  EXPECT_EQ(setback(1, Admit()).kind, Setback::Kind::kWait);
  EXPECT_EQ(setback(1, Exchange{{count_step()}, Batch{1}}).kind, Setback::Kind::kVoid);
  ask(0, Exchange{{count_step()}, Batch{0}});
  EXPECT_EQ(ask(0, Admit{.share = 0, .hold = 1}).verdict, Verdict::kHeld);

  ask(0, Admit{.share = 0, .hold = 5});
  EXPECT_THAT(ask(1, Admit()).assignment->positions, ElementsAre(ElementsAre(20)));
  EXPECT_EQ(setback(0, Pause()).text, "task 1");
}

TEST_F(ParameterServer, TheShareOfAWorkerThatLeftIsTakenOverWhereItStood) {
  ask(0, Admit{.hold = 9});
  ask(1, Admit());
  ask(1, Exchange{{count_step()}, Batch{1, 4, {{21}}}});
  ask(1, Leave());
  const auto taken = ask(0, Admit{.share = 0, .ending = InputPositions{{19}}}).assignment;
  EXPECT_EQ(taken->share, 1);
  EXPECT_THAT(taken->positions, ElementsAre(ElementsAre(21)));
  EXPECT_EQ(ask(0, Admit{.share = 1, .ending = InputPositions{{29}}}).verdict, Verdict::kInputEnded);
}

TEST_F(ParameterServer, ASecondProcessInOneRoleMustWait) {
  ask(1, Beat());
  lives[1] = 99;
  EXPECT_THAT(setback(1, Exchange{{add_to_table()}}).text, HasSubstr("another process that is task 1"));
  EXPECT_EQ(table(), floats({0, 0, 0}));
}

TEST_F(ParameterServer, ASecondChiefThatFailsDoesNotWaitToEndTheJob) {
  lives[0] = 99;
  EXPECT_EQ(setback(0, End{"The folder is taken."}).kind, Setback::Kind::kRefused);
  EXPECT_FALSE(server.status().seconds_since_end);
}

TEST_F(ParameterServer, AJobThatFailsAtOnceIsKeptForTasksThatAreStillStarting) {
  ask(0, End{"There is no such file."});
  EXPECT_FALSE(server.status().all_have_left);
  EXPECT_EQ(setback(1, Join()).text, "There is no such file.");
}

TEST(ServerLayout, SlotsStayWithTheirVariableAndOnlyLargeOnesArePartitioned) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Variable table = get_variable("table", {70'000, 8}), a = get_variable("a", {100}), b = get_variable("b", {60});
  const Variable c = get_variable("c", {50});
  const Tensor loss = reduce_sum(table.gather_rows(constant(std::vector<int64_t>{1}))) + reduce_sum(a.read()) +
                      reduce_sum(b.read()) + reduce_sum(c.read());
  std::ignore = v1::AdagradOptimizer({0.1}).minimize(loss, global_step());
  const Layout layout = lay_out(graph, global_step(), 2);
  std::map<std::string, int64_t> servers;
  for (const Place& place : layout.places) servers[place.name] = place.server;
  const std::map<std::string, int64_t> expected{{"global_step", 0},
                                                {"table", Place::kPartitioned},
                                                {"table/Adagrad", Place::kPartitioned},
                                                {"a", 0},
                                                {"a/Adagrad", 0},
                                                {"b", 1},
                                                {"b/Adagrad", 1},
                                                {"c", 1},
                                                {"c/Adagrad", 1}};
  EXPECT_EQ(servers, expected);
}

}  // namespace
}  // namespace reckon::distribute
