// Guards the speed of the reference models without a clock: by the nodes in their plans, and by allocations.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <ostream>

#include "base/random.h"
#include "job/commands.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

constexpr int kBatch = 41;  // A prime, so that it tells the products of rows from those of weights.
// The steady steps are inside the second epoch: a job samples the rows of the first, and each opens the file anew.
constexpr int64_t kEpochSteps = 100;
constexpr int kWarmUpSteps = 110;
constexpr int kSteadySteps = 40;

/// One of the reference models, with small tables. Its fields are the label, the numbers n0... and the words w0...
struct Reference {
  int numbers = 0;
  int words = 0;
  int embedded = 0;  // The first so many words. A network takes the others as indicators.
  bool has_crosses = false;
  std::vector<int64_t> hidden_units;
};

const Reference kCensus{5, 5, 1, true, {100, 75, 50, 25}};
const Reference kClicks{13, 26, 26, false, {256, 128, 64}};
const Reference kLinear{0, 26};
const Reference kNumbersOnly{13, 1, 0, false, {32, 16}};
constexpr int kDimension = 8;

std::string table_for(const Reference& model, int64_t steps) {
  std::string table = "label";
  for (int i = 0; i < model.numbers; ++i) table += fmt::format(",n{}", i);
  for (int i = 0; i < model.words; ++i) table += fmt::format(",w{}", i);
  for (int row = 0; row < kBatch * std::min(steps + 5, kEpochSteps); ++row) {
    const RandomStream random = RandomStream(1).fork(row);
    table += fmt::format("\n{}", random.below(0, 2));
    for (int i = 0; i < model.numbers; ++i) table += fmt::format(",{}", random.below(1 + i, 10));
    for (int i = 0; i < model.words; ++i) table += fmt::format(",t{}", random.below(100 + i, 7));
  }
  return table + "\n";
}

std::string job_for(const Reference& model, const std::string& table, int64_t steps, std::string_view switched_off) {
  std::string columns;
  std::vector<std::string> wide, deep;
  const auto add = [&](std::vector<std::string>& list, const std::string& name, const std::string& keys) {
    columns += fmt::format("  {}: {{type: {}}}\n", list.emplace_back(name), keys);
  };
  for (int i = 0; i < model.numbers; ++i) {
    add(deep, fmt::format("n{}", i), model.has_crosses ? "numeric" : "numeric, transform: log1p");
  }
  for (int i = 0; i < model.words; ++i) {
    const bool is_hashed = i < model.embedded || model.hidden_units.empty();
    add(wide, fmt::format("w{}", i),
        is_hashed ? "hash_bucket, hash_bucket_size: 1000" : "vocabulary_list, vocabulary_list: [t0, t1, t2, t3, t4]");
    if (model.hidden_units.empty()) continue;
    add(deep, fmt::format("d{}", i),
        fmt::format("{}, categorical_column: w{}",
                    is_hashed ? fmt::format("embedding, dimension: {}", kDimension) : "indicator", i));
  }
  if (model.has_crosses) {
    add(wide, "b", "bucketized, source_column: n0, boundaries: [3, 6]");
    add(wide, "x", "crossed, keys: [{field: w0}, {field: w1}], hash_bucket_size: 1000");
    add(wide, "y", "crossed, keys: [b, {field: w0}, {field: w1}], hash_bucket_size: 1000");
  }
  const std::string estimator = deep.empty()
                                    ? fmt::format("linear_classifier, feature_columns: [{}]", fmt::join(wide, ", "))
                                    : fmt::format(
                                          "dnn_linear_combined_classifier, linear_feature_columns: [{}], "
                                          "dnn_feature_columns: [{}], dnn_hidden_units: {}",
                                          fmt::join(wide, ", "), fmt::join(deep, ", "), model.hidden_units);
  return fmt::format(
      "data: {{train: {}, label: label}}\ncolumns:\n{}model: {{type: {}}}\nexport: false\n"
      "train: {{batch_size: {}, max_steps: {}, shuffle_buffer: 1000}}\n"
      "run: {{tf_random_seed: 1, threads: 1, save_summary_steps: 0, log_step_count_steps: 0, passes: {{{}}}}}\n",
      table, columns, estimator, kBatch, steps, switched_off.empty() ? "" : fmt::format("{}: false", switched_off));
}

ModelFn model_fn_for(const Reference& model, const std::function<Tensor(const Tensor&)>& last) {
  return [=](const Nest& features, const Nest& labels, Mode) {
    std::vector<FeatureColumn> wide, deep;
    for (int i = 0; i < model.numbers; ++i) deep.push_back(numeric_column(fmt::format("n{}", i)));
    for (int i = 0; i < model.words; ++i) {
      const bool is_hashed = i < model.embedded || model.hidden_units.empty();
      const std::string key = fmt::format("w{}", i);
      wide.push_back(is_hashed ? categorical_column_with_hash_bucket(key, 1000)
                               : categorical_column_with_vocabulary_list(key, {"t0", "t1", "t2", "t3", "t4"}));
      deep.push_back(is_hashed ? embedding_column(wide.back(), kDimension) : indicator_column(wide.back()));
    }
    if (model.has_crosses) {
      const FeatureColumn buckets = bucketized_column(deep[0], {3, 6});
      wide.insert(wide.end(),
                  {buckets, crossed_column({"w0", "w1"}, 1000), crossed_column({buckets, "w0", "w1"}, 1000)});
    }
    Tensor logits = linear_model(features, wide);
    if (!model.hidden_units.empty()) {
      Tensor net = input_layer(features, deep);
      for (const int64_t units : model.hidden_units) net = layers::dense(net, units, {.activation = relu});
      logits = logits + layers::dense(net, 1);
    }
    const Tensor loss = losses::sigmoid_cross_entropy(expand_dims(cast(labels, DType::kFloat32), 1), logits);
    const Optimizer optimizer = model.hidden_units.empty() ? Optimizer(Ftrl({.learning_rate = 0.1}))
                                                           : Optimizer(Adagrad({.learning_rate = 0.01}));
    const Tensor train_op = optimizer.minimize(loss, global_step());
    return EstimatorSpec{.loss = loss, .train_op = last ? group({train_op, last(loss)}) : train_op};
  };
}

enum class Form { kJob, kModelFn };

struct Switch {
  std::string_view name;
  bool Passes::* is_on = nullptr;
};

const Switch kFuseDense{"fuse_dense", &Passes::fuse_dense};
const Switch kPackLookups{"pack_lookups", &Passes::pack_lookups};
const Switch kWorkAhead{"work_ahead", &Passes::work_ahead};
const Switch kMergeDuplicates{"merge_duplicates", &Passes::merge_duplicates};

/// It runs on one thread, so that the input is read on this one.
struct Trial {
  const Reference& model;
  Form form = Form::kJob;
  Switch off = {};
  std::function<Tensor(const Tensor& loss)> extra_op = {};  // For a model function.

  void train(const Hooks& hooks, int64_t steps) const {
    const Scratch scratch;
    const CapturedLog log;
    const std::string table = scratch.write("rows.csv", table_for(model, steps)), folder = scratch.path("model");
    if (form == Form::kJob) {
      job::train({.model_dir = folder, .job_file = "job", .job_text = job_for(model, table, steps, off.name)},
                 {.on_start = [&](const job::Start&) { return hooks; }});
    } else {
      RunConfig config{.tf_random_seed = 1, .save_summary_steps = 0, .log_step_count_steps = 0, .threads = 1};
      if (off.is_on != nullptr) config.passes.*off.is_on = false;
      const auto input_fn = [&] { return csv_dataset(table, {.label = "label"}).shuffle(1000).repeat().batch(kBatch); };
      Estimator(model_fn_for(model, extra_op), {folder, config}).train(input_fn, {.hooks = hooks, .steps = steps});
    }
    set_num_threads(0);
  }
};

struct Nodes {
  int64_t in_step = 0;
  int64_t ahead = 0;

  [[nodiscard]] bool fits(const Nodes& budget) const { return in_step <= budget.in_step && ahead <= budget.ahead; }
};

std::ostream& operator<<(std::ostream& out, const Nodes& nodes) {
  return out << nodes.in_step << " in the step and " << nodes.ahead << " ahead of it";
}

Nodes nodes_of(const Trial& trial) {
  const ProfilerHook profiler;
  trial.train({profiler}, 1);
  Nodes nodes;
  for (const TimeProfile::Entry& op : profiler.profile().ops) nodes.in_step += op.count;
  for (const TimeProfile::Entry& op : profiler.profile().input_ops) nodes.ahead += op.count;
  return nodes;
}

// In all the steady steps, with their input.
int64_t allocations_of(const Trial& trial) {
  struct Meter : Hook {
    [[nodiscard]] Due next_due(const RunContext& context) const override {
      return {.step = kWarmUpSteps + (context.steps == 0 ? 0 : kSteadySteps + 1)};
    }
    Nest before_run(RunContext&) override {
      count = allocations_so_far() - before;
      return {};
    }
    void after_run(RunContext&, const Nest&) override { before = allocations_so_far(); }

    int64_t before = 0;
    int64_t count = -1;
  } meter;
  trial.train({&meter}, kWarmUpSteps + kSteadySteps + 1);
  return meter.count;
}

// Of the products that have a row for each example, in the order in which they run.
std::vector<int64_t> product_widths(const Trial& trial) {
  struct Watch : Hook {
    void after_create_session(RunContext& context) override { trace.emplace(context.session); }
    std::optional<SessionTrace> trace;
  } watch;
  trial.train({&watch}, 1);
  std::vector<int64_t> widths;
  for (const TraceEvent& event : watch.trace->events()) {
    constexpr int64_t kColumnBytes = kBatch * sizeof(float);
    if (event.name.ends_with("MatMul") && event.bytes % kColumnBytes == 0) widths.push_back(event.bytes / kColumnBytes);
  }
  return widths;
}

struct Budget {
  const char* name;
  Trial trial;
  Nodes nodes;  // Lower them when a pass gets better.
  std::vector<Switch> needed;
};

void PrintTo(const Budget& budget, std::ostream* out) { *out << budget.name; }

using Budgets = testing::TestWithParam<Budget>;

TEST_P(Budgets, ThePlansFitThanksToEachPass) {
  const Budget& budget = GetParam();
  EXPECT_PRED2(std::mem_fn(&Nodes::fits), nodes_of(budget.trial), budget.nodes);
  for (const Switch& pass : budget.needed) {
    const Nodes nodes = nodes_of({budget.trial.model, budget.trial.form, pass});
    EXPECT_FALSE(nodes.fits(budget.nodes)) << "Without " << pass.name << ": " << nodes;
  }
}

TEST_P(Budgets, ASteadyStepAndItsInputAllocateNothing) { EXPECT_EQ(allocations_of(GetParam().trial), 0); }

const std::vector<Switch> kForLinear{kPackLookups, kWorkAhead};
const std::vector<Switch> kForNetworks{kFuseDense, kPackLookups, kWorkAhead, kMergeDuplicates};

INSTANTIATE_TEST_SUITE_P(Speed, Budgets,
                         testing::Values(Budget{"CensusJob", {kCensus, Form::kJob}, {64, 44}, kForNetworks},
                                         Budget{"CensusModelFn", {kCensus, Form::kModelFn}, {64, 49}, kForNetworks},
                                         Budget{"ClicksJob", {kClicks, Form::kJob}, {56, 146}, kForNetworks},
                                         Budget{"ClicksModelFn", {kClicks, Form::kModelFn}, {56, 133}, kForNetworks},
                                         Budget{"LinearJob", {kLinear, Form::kJob}, {21, 81}, kForLinear},
                                         Budget{"LinearModelFn", {kLinear, Form::kModelFn}, {20, 81}, kForLinear}),
                         testing::PrintToStringParamName());

TEST(SpeedGuards, AKernelThatAllocatesIsNoticed) {
  const auto wasteful = [](const Tensor& loss) {
    return host_function([](const Tensor& x) { return x + 1; }, loss, loss.type());
  };
  EXPECT_GE(allocations_of({kLinear, Form::kModelFn, {}, wasteful}), kSteadySteps);
}

TEST(SpeedGuards, OnlyEmbeddingsGetAGradientFromTheFirstLayer) {
  using testing::ElementsAre;
  for (const Form form : {Form::kJob, Form::kModelFn}) {
    EXPECT_THAT(product_widths({kNumbersOnly, form}), ElementsAre(32, 16, 1, 16, 32));
    EXPECT_THAT(product_widths({kCensus, form}), ElementsAre(100, 75, 50, 25, 1, 25, 50, 75, 100, kDimension));
    EXPECT_THAT(product_widths({kClicks, form}), ElementsAre(256, 128, 64, 1, 64, 128, 256, 26 * kDimension));
  }
}

}  // namespace
}  // namespace reckon
