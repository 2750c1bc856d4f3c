#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "checkpoint/restore.h"
#include "ops/keyed/key_index.h"
#include "ops/keyed/table.h"
#include "ops/keyed/waiting_room.h"
#include "reckon/reckon.h"
#include "runtime/runner.h"
#include "support/allocations.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using Longs = std::vector<int64_t>;
using testing::Each;
using testing::ElementsAre;

Longs ids_from(int64_t first, int64_t count) {
  Longs ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

// As often below 10 as between 100 and 1,000.
Longs skewed_ids(int64_t count, double most, uint64_t seed) {
  Longs ids(count);
  for (int64_t i = 0; i < count; ++i) ids[i] = std::llround(std::pow(most, RandomStream(seed).uniform(i)));
  return ids;
}

Tensor vector_of(const Longs& ids) { return to_tensor(Value::of(ids)); }

// One table of width 2, whose rows start at 1 and whose loss is their sum.
struct OneTable {
  explicit OneTable(KeyedOptions options, const Optimizer& optimizer = SGD({.learning_rate = 1}), Passes passes = {})
      : session(graph, {.seed = 1, .passes = passes}) {
    const Graph::Scope building(graph);
    options.dtype = DType::kInt64;
    ids = placeholder(DType::kInt64, {Shape::kUnknown});
    const auto column = categorical_column_with_keys("id", options);
    rows = input_layer({{"id", ids}}, {embedding_column(column, 2, {.initializer = ones_initializer()})});
    step = optimizer.minimize(reduce_sum(rows), global_step());
    variables = global_variables();
    weights = trainable_variables()[0];
    session.initialize_variables();
  }

  void train(const Longs& batch) { session.run(step, {{ids, vector_of(batch)}}); }
  /// The first element of each id's row.
  std::vector<float> read(const Longs& batch) {
    return floats(gather(session.run(rows, {{ids, vector_of(batch)}}).tensor(), 0, {.axis = 1}));
  }
  [[nodiscard]] int64_t size() const { return session.get_value(weights).shape()[0]; }
  [[nodiscard]] Values values() const {
    Values all;
    for (const Variable& variable : variables) all.push_back(value_of(session.get_value(variable)));
    return all;
  }

  Graph graph;
  Session session;
  Tensor ids, rows, step;
  Variable weights;
  Variables variables;
};

TEST(Keyed, AnIdGetsItsOwnRowOnceItHasBeenMetOftenEnough) {
  OneTable table({.min_count = 3}, SGD({.learning_rate = 2}));
  table.train({7, 7, 8, -5, -5, -5, -1, -1, -1});
  EXPECT_THAT(table.read({7, 8, -5, -1, 9}), ElementsAre(0, 0, -5, 0, 0));
  table.train({8, 7, -5});
  const Values before = table.values();
  EXPECT_THAT(table.read({7, 8, 8, 8, -5}), ElementsAre(-1, 0, 0, 0, -7));
  EXPECT_EQ(table.size(), 2);
  EXPECT_TRUE(table.values() == before);
}

TEST(Keyed, BelowItsCapATableAgreesWithCountingByHand) {
  for (const Passes& passes : {Passes(), Passes::none()}) {
    OneTable table({.min_count = 2}, SGD({.learning_rate = 2}), passes);
    std::map<int64_t, int> met;
    std::vector<float> expected(20'001);
    for (int step = 0; step < 12; ++step) {
      const Longs batch = skewed_ids(2500, 20'000, step);
      table.train(batch);
      for (const int64_t id : batch) ++met[id];
      for (const int64_t id : batch) {
        if (met[id] >= 2) expected[id] = (expected[id] == 0 ? 1 : expected[id]) - 2;
      }
    }
    EXPECT_TRUE(table.read(ids_from(0, 20'001)) == expected);
    EXPECT_EQ(table.size(), std::ranges::count_if(met, [](const auto& entry) { return entry.second >= 2; }));
  }
}

TEST(Keyed, FrequentIdsOutlastAFloodOfRareOnesAndGiveWayWhenTheyStop) {
  OneTable table({.max_ids = 64}, SGD({.learning_rate = 2}));
  const auto flood = [&](const Longs& frequent, int64_t first_rare) {
    for (int64_t step = 0; step < 150; ++step) {
      Longs batch = ids_from(first_rare + 100 * step, 100);
      batch.insert(batch.end(), frequent.begin(), frequent.end());
      table.train(batch);
    }
  };
  flood(ids_from(0, 32), 1000);
  EXPECT_THAT(table.read(ids_from(0, 32)), Each(testing::Lt(-250)));
  flood(ids_from(100, 32), 100'000);
  EXPECT_THAT(table.read(ids_from(100, 32)), Each(testing::Lt(-200)));
  EXPECT_THAT(table.read(ids_from(0, 32)), Each(0));
  EXPECT_EQ(table.size(), 64);
}

TEST(Keyed, WithEachOptimizerAnEvictedRowStartsAfresh) {
  const CustomOptimizer custom({.name = "Mine", .slots = {{"sum", 3}}, .update = [](const VariableUpdate& update) {
                                  const Gradient& gradient = update.gradient;
                                  const Variable& sum = update.slots.at("sum");
                                  return Tensors{
                                      update.variable.scatter_sub(gradient.ids, sum.gather_rows(gradient.ids)),
                                      sum.scatter_add(gradient.ids, gradient.values)};
                                }});
  const std::vector<Optimizer> optimizers{SGD({.learning_rate = 0.1, .momentum = 0.5}),
                                          Adagrad(),
                                          Ftrl(),
                                          RMSprop(),
                                          Adam(),
                                          v1::RMSPropOptimizer({.learning_rate = 0.1}),
                                          Adadelta(),
                                          Nadam(),
                                          AMSGrad(),
                                          CenteredRMSprop(),
                                          custom};
  for (const Optimizer& optimizer : optimizers) {
    // A missing id has no row, so in the second table the first steps only count.
    OneTable crowded({.max_ids = 1}, optimizer), empty({.max_ids = 1}, optimizer);
    for (const Longs& batch : {Longs{1}, Longs{1}}) {
      crowded.train(batch);
      empty.train({-1});
    }
    for (OneTable* table : {&crowded, &empty}) table->train({2, 2, 2});
    EXPECT_THAT(crowded.read({1, 2}), ElementsAre(0, testing::Ne(1)));
    for (size_t i = 0; i < crowded.variables.size(); ++i) {
      if (keyed::rows_of(crowded.variables[i]) == nullptr) continue;
      EXPECT_TRUE(crowded.values()[i] == empty.values()[i]) << crowded.variables[i].name();
    }
  }
}

TEST(Keyed, TheCapCountsAllThatATableKeeps) {
  constexpr int64_t kCap = 40'000;
  OneTable table({.max_bytes = kCap}, Ftrl());
  const auto bytes = [&] {
    int64_t total = keyed::KeyIndex::bytes_for(table.size());
    for (const Value& value : table.values()) total += value.shape().rank() > 0 ? std::ssize(value.bytes()) : 0;
    return total;
  };
  table.train(ids_from(0, 10));
  EXPECT_LT(bytes(), 1000);
  for (int step = 0; step < 40; ++step) {
    table.train(skewed_ids(500, 1e9, step));
    ASSERT_LE(bytes(), kCap);
  }
  EXPECT_GT(bytes(), kCap - 100);
}

TEST(Keyed, AFullWaitingRoomForgetsTheRareAndCountsNobodyTooHigh) {
  Value stored(DType::kInt64, {0});
  keyed::WaitingRoom room(stored, 10);
  std::map<int64_t, int64_t> met;
  int64_t count_of_commonest = 0;
  for (const int64_t id : skewed_ids(20'000, 1e5, 1)) {
    room.expect(1);
    const auto seat = room.arrive(id, 1);
    ASSERT_LE(seat.count, ++met[id]);
    if (id == 2) count_of_commonest = seat.count;
    if (id % 7 == 0) room.leave(seat);
  }
  EXPECT_GT(count_of_commonest, 10);
  EXPECT_EQ(std::ssize(stored.bytes()), keyed::WaitingRoom::bytes_for(10));
  const auto cells = stored.data<int64_t>().subspan(1);
  EXPECT_EQ(stored.data<int64_t>()[0], std::ssize(cells) - std::ranges::count(cells, 0));
}

class KeyedGraph : public GraphTest {
 protected:
  static FeatureColumn keyed_ids(const std::string& key, KeyedOptions options = {}) {
    options.dtype = DType::kInt64;
    return categorical_column_with_keys(key, options);
  }

  // Wide & Deep on two features, with tables that are soon full.
  static Tensor train_on_stream(int64_t batch_size) {
    const Nest batch = Dataset::from_tensor_slices({{"a", vector_of(skewed_ids(9000, 1e5, 1))},
                                                    {"b", reshape(vector_of(skewed_ids(18'000, 1e4, 2)), {-1, 2})}})
                           .repeat()
                           .batch(batch_size)
                           .get_next();
    const FeatureColumns ids{keyed_ids("a", {.max_ids = 100}), keyed_ids("b", {.min_count = 2, .max_ids = 70})};
    const Tensor deep = input_layer(batch, {embedding_column(ids[0], 3), embedding_column(ids[1], 5)});
    const Tensor logits = layers::dense(deep, 1) + linear_model(batch, ids);
    return Adagrad({.learning_rate = 0.1}).minimize(reduce_mean(square(logits - 1)), global_step());
  }
};

TEST_F(KeyedGraph, PackingChangesNoResultAndLeavesOneNodeOfEachKind) {
  set_num_threads(2);
  const Tensor step = train_on_stream(1024);
  Session plain(graph, {.seed = 1, .passes = Passes::none()});
  plain.initialize_variables();
  for (int i = 0; i < 20; ++i) {
    run(step);
    plain.run(step);
  }
  for (const Variable& variable : global_variables()) {
    const Tensor packed = session.get_value(variable), unpacked = plain.get_value(variable);
    if (variable.dtype() == DType::kFloat32) {
      EXPECT_THAT(floats(packed), near(floats(unpacked), 1e-4F)) << variable.name();
    } else {
      EXPECT_TRUE(value_of(packed) == value_of(unpacked)) << variable.name();
    }
  }
  const auto ops = session.runner().plan({step}).ops();
  EXPECT_EQ(std::ranges::count(ops, "PackedKeyedAdmit"), 1);
  EXPECT_EQ(std::ranges::count(ops, "PackedUpdate"), 1);
  EXPECT_THAT(ops,
              Each(testing::Not(testing::AnyOf("KeyedGather", "KeyedAdmit", "KeyedApply", "StringToHashBucketFast"))));
}

TEST_F(KeyedGraph, ASteadyStepAllocatesNothing) {
  set_num_threads(1);
  Plan& plan = session.runner().plan({train_on_stream(32)});
  session.initialize_variables();
  Values results;
  for (int step = 0; step < 600; ++step) plan.run({}, results);
  const int64_t before = allocations_so_far();
  for (int step = 0; step < 200; ++step) plan.run({}, results);
  EXPECT_EQ(allocations_so_far() - before, 0);
}

TEST_F(KeyedGraph, ListsWeightsAndSharingWorkAsWithAnIdentityColumn) {
  const RaggedTensor lists{vector_of({3, 1, 3, 2}), vector_of({0, 3, 3, 4})};
  const Nest features = {
      {"a", lists}, {"b", vector_of({2, 0, 1})}, {"w", RaggedTensor{constant<float>({1, 2, 3, 4}), lists.row_splits}}};
  Tensors outputs, steps;
  for (const bool is_keyed : {true, false}) {
    const auto ids = [&](const char* key) {
      return is_keyed ? keyed_ids(key) : categorical_column_with_identity(key, 4);
    };
    const FeatureColumns columns =
        shared_embedding_columns({weighted_categorical_column(ids("a"), "w"), ids("b")}, 2,
                                 {.combiner = Combiner::kSqrtN,
                                  .initializer = zeros_initializer(),
                                  .shared_embedding_collection_name = is_keyed ? "keyed" : "plain",
                                  .max_norm = 1});
    const Tensor& output = outputs.emplace_back(input_layer(features, columns));
    steps.push_back(Adagrad({.learning_rate = 0.5}).minimize(reduce_sum(square(output - seeded({3, 4}, 1)))));
  }
  for (int i = 0; i < 5; ++i) run(group(steps));
  EXPECT_THAT(floats(run(outputs[0])), near(floats(run(outputs[1]))));
  EXPECT_NE(floats(run(outputs[0]))[0], 0);
}

TEST_F(KeyedGraph, TheGradientOfALookUpIsTheSlopeOfItsRows) {
  const Tensor rows = input_layer({{"a", vector_of({5, 6, 5})}}, {embedding_column(keyed_ids("a"), 2)});
  const Tensor loss = reduce_sum(sin(rows + seeded({3, 2}, 1)));
  run(SGD().minimize(loss));
  const Variable table = trainable_variables()[0];
  const Gradient gradient = variable_gradients(loss, {table})[0];
  const Tensor of_five = gather(gradient.ids, vector_of({0}));
  const std::vector<float> slopes = floats(run(gradient.values));
  const auto loss_after = [&](float change) {
    run(table.scatter_add(of_five, reshape(constant<float>({change, 0}), {1, 2})));
    return run(loss).tensor().item<float>();
  };
  const float above = loss_after(0.01F), below = loss_after(-0.02F);
  EXPECT_NEAR((above - below) / 0.02F, slopes[0] + slopes[4], 1e-3);
}

TEST_F(KeyedGraph, WhatCannotWorkIsRefusedByName) {
  const FeatureColumn user = keyed_ids("user");
  EXPECT_TRUE(throws([&] { indicator_column(user); }, {"\"user\"", "keyed", "embedding"}));
  EXPECT_TRUE(throws([&] { embedding_column(user); }, {"\"user\"", "dimension"}));
  EXPECT_TRUE(throws([&] { crossed_column({user, "b"}, 10); }, {"\"user\"", "raw feature"}));
  EXPECT_TRUE(throws([&] { keyed_ids("a", {.min_count = 0}); }, {"min_count 0"}));
  EXPECT_TRUE(throws([&] { keyed_ids("a", {.max_ids = int64_t{1} << 31}); }, {"max_ids", "at most"}));
  EXPECT_TRUE(throws([&] { shared_embedding_columns({user, keyed_ids("b", {.min_count = 2})}, 2); }, {"min_count"}));
  EXPECT_TRUE(throws([] { OneTable({.max_bytes = 100}); }, {"id_embedding", "max_bytes 100", "for each id"}));

  const Nest features = {{"user", vector_of({1})}};
  const Tensor loss = reduce_sum(linear_model(features, {user}));
  const Variable table = trainable_variables()[0];
  EXPECT_TRUE(throws<Unimplemented>([&] { std::ignore = SGD().minimize(loss + reduce_sum(table.read())); },
                                    {"dense gradient", "user/weights"}));
  std::ignore = SGD().minimize(loss);
  EXPECT_TRUE(throws([&] { std::ignore = Adam().minimize(loss); }, {"Two optimizers", "user/weights"}));
  const auto look_up = [&]() -> Nest { return table.gather_rows(vector_of({1})); };
  EXPECT_TRUE(throws<Unimplemented>([&] { cond(greater(loss, 0), look_up, look_up); }, {"branch", "user/weights"}));
}

TEST(Keyed, EagerCodeTrainsATableAndASaverBringsItBack) {
  const Scratch scratch;
  const VariableStore store;
  const auto model = [&](const std::vector<std::string>& words) {
    const VariableStore::Scope in_store(store);
    return linear_model({{"word", constant(words)}}, {categorical_column_with_keys("word")});
  };
  const auto train = [&, optimizer = Adagrad({.learning_rate = 1})](const std::vector<std::string>& words) {
    optimizer.minimize([&] { return reduce_sum(model(words)); });
  };
  train({"a", "b", "b"});
  const std::vector<float> saved = floats(model({"a", "b", "c"}));
  const Saver saver({.var_list = store.variables()});
  const std::string prefix = saver.save(scratch.path("model"));
  train({"c"});
  EXPECT_NE(floats(model({"a", "b", "c"})), saved);
  saver.restore(prefix);
  EXPECT_EQ(floats(model({"a", "b", "c"})), saved);
  EXPECT_EQ(std::set(saved.begin(), saved.end()).size(), 3);
}

TEST(Keyed, AHashedTableOfTheSameShapeDoesNotTakeItsRows) {
  const Scratch scratch;
  OneTable table({});
  table.train({1, 2, 3});
  const std::string prefix = [&] {
    const Graph::Scope building(table.graph);
    return Saver().save(table.session, scratch.path("model"));
  }();

  const Graph graph;
  const Graph::Scope building(graph);
  const auto look_up = [](const EmbeddingOptions& options) {
    const FeatureColumn hashed = categorical_column_with_hash_bucket("id", 3, {.dtype = DType::kInt64});
    std::ignore = input_layer({{"id", vector_of({1})}}, {embedding_column(hashed, 2, options)});
  };
  look_up({});
  NamedValues values;
  EXPECT_TRUE(throws<FailedPrecondition>([&] { warm_start({prefix}); }, {"id_embedding", "is a keyed table"}));
  EXPECT_TRUE(
      throws<FailedPrecondition>([&] { load_values(prefix, trainable_variables(), values); }, {"is a keyed table"}));
  EXPECT_TRUE(throws<FailedPrecondition>(
      [&] { look_up({.ckpt_to_load_from = prefix, .tensor_name_in_ckpt = table.weights.name()}); },
      {"is a keyed table"}));
}

TEST(Keyed, ACheckpointOfALaterFormatIsRefused) {
  const Scratch scratch;
  OneTable table({});
  const Graph::Scope building(table.graph);
  table.session.set_value(keyed::rows_of(table.weights)->table->state, vector_of({2, 0, 0}));
  const std::string prefix = Saver().save(table.session, scratch.path("model"));
  EXPECT_TRUE(throws<Unimplemented>([&] { warm_start({prefix}); }, {"id_embedding", "version 2"}));
  EXPECT_TRUE(throws<Unimplemented>([&] { table.train({1}); }, {"version 2"}));
}

}  // namespace
}  // namespace reckon
