#include "reckon/estimator/profiler.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/files.h"
#include "base/recorder.h"
#include "estimator/fixture.h"
#include "formats/json_string.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Entries = std::vector<TimeProfile::Entry>;
using Limit = TimeProfile::Limit;

// A nap lasts at least this long however fast the machine is, and thousands of times as long as the line's ops.
constexpr double kNap = 0.004;

template <class T>
T after_a_nap(const T& value) {
  std::this_thread::sleep_for(std::chrono::duration<double>(1.01 * kNap));
  return value;
}

InputFn sleepy_input(int64_t calls) {
  return [calls] {
    const Dataset points = line_points(80);
    return points.host_map(after_a_nap<Nest>, points.element_spec(), {calls}).batch(8);
  };
}

ModelFn model_with(const std::function<Tensor(const Tensor& loss)>& more) {
  return line_model_with([more](EstimatorSpec& spec, Mode mode) {
    if (mode == Mode::kTrain) spec.train_op = group({spec.train_op, more(spec.loss)});
  });
}

std::vector<std::string> names_in(const Entries& entries) {
  std::vector<std::string> names;
  for (const TimeProfile::Entry& entry : entries) names.push_back(entry.name);
  return names;
}

TimeProfile::Entry sum_for(std::string_view name, const Entries& entries) {
  TimeProfile::Entry sum;
  for (const TimeProfile::Entry& entry : entries) {
    if (entry.name != name) continue;
    sum.count += entry.count;
    sum.seconds += entry.seconds;
  }
  return sum;
}

int64_t occurrences(std::string_view text, std::string_view part) {
  int64_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class ProfilerTest : public LineTest {
 protected:
  void TearDown() override { set_num_threads(0); }

  TimeProfile profile_of(const Estimator& estimator, const InputFn& input_fn, int64_t steps = 10) const {
    remove_file(path("model/checkpoint"));
    const ProfilerHook hook;
    estimator.train(input_fn, {.hooks = {hook}, .steps = steps});
    return hook.profile();
  }

  CapturedLog log;
};

TEST_F(ProfilerTest, ASlowMapIsTheLimitOnAnyThread) {
  for (const auto& [threads, calls, name] : {std::tuple{1, 1, "map"}, {2, 1, "map"}, {4, 4, "parallel map"}}) {
    const TimeProfile profile = profile_of(make({.threads = threads}), sleepy_input(calls));
    EXPECT_EQ(profile.steps, 10);
    EXPECT_EQ(profile.limit(), Limit::kInput);
    EXPECT_THAT(names_in(profile.stages), ElementsAre("from_tensor_slices", name, "batch", "work ahead"));
    EXPECT_EQ(profile.stages[1].count, 80);
    EXPECT_EQ(profile.stages[2].count, 10);
    EXPECT_GE(profile.stages[1].seconds, 80 * kNap);
    EXPECT_LT(profile.stages[2].seconds, profile.stages[1].seconds) << "A stage's time is its own.";
    EXPECT_EQ(profile.input_ops.at(0).name, "HostCallback");
    EXPECT_THAT(log.text(), HasSubstr(fmt::format("The slowest stage is {}.", name)));
  }
}

TEST_F(ProfilerTest, AStageBehindAPrefetchIsFound) {
  const auto input_fn = [] {
    const Dataset points = line_points(40);
    return points.host_map(after_a_nap<Nest>, points.element_spec()).prefetch(4).batch(4);
  };
  const TimeProfile profile = profile_of(make({.threads = 3}), input_fn);
  EXPECT_EQ(sum_for("map", profile.stages).count, 40);
  EXPECT_EQ(std::ranges::max(profile.stages, {}, &TimeProfile::Entry::seconds).name, "map");
}

TEST_F(ProfilerTest, AHeavyModelIsTheLimit) {
  const ModelFn heavy =
      model_with([](const Tensor& loss) { return host_function(after_a_nap<Tensor>, loss, loss.type()); });
  for (const int threads : {1, 2}) {
    const TimeProfile profile = profile_of(make({.threads = threads}, heavy), for_ever, 60);
    EXPECT_EQ(profile.limit(), Limit::kCompute);
    EXPECT_GE(profile.compute, 60 * kNap);
    EXPECT_EQ(profile.ops.at(0).name, "HostCallback");
    EXPECT_EQ(profile.ops.at(0).count, 60);
  }
  EXPECT_THAT(log.text(), testing::AllOf(HasSubstr("Compute is the limit"), Not(HasSubstr("Input is"))));
}

TEST(TimeProfile, TheLimitIsWhatTheStepsWaitFor) {
  EXPECT_EQ((TimeProfile{.compute = 6, .reading = 4}).limit(), Limit::kCompute);
  EXPECT_EQ((TimeProfile{.compute = 4, .reading = 6}).limit(), Limit::kInput);
  EXPECT_EQ((TimeProfile{.compute = 8, .waiting = 2, .stages = {{"map", "", 1, 10}}}).limit(), Limit::kInput);
  EXPECT_EQ((TimeProfile{.compute = 8, .waiting = 0.1, .stages = {{"map", "", 1, 50}}}).limit(), Limit::kCompute);
  EXPECT_EQ((TimeProfile{.compute = 3, .reading = 2, .peers = 5}).limit(), Limit::kPeers);
  EXPECT_THAT((TimeProfile{.steps = 1, .compute = 1, .checkpoints = 3}).summary(), HasSubstr("Checkpoints take 75%"));
  EXPECT_THAT(TimeProfile().summary(), HasSubstr("No step ran"));
}

TEST_F(ProfilerTest, HooksCheckpointsAndEvaluationAreNotTakenForSteps) {
  struct Dozing : Hook {
    void after_run(RunContext& context, const Nest&) override { after_a_nap(context.session.run(square)); }
    void begin() override { square = reckon::square(random_normal({})); }
    Tensor square;
  };
  const ProfilerHook hook;
  train_and_evaluate(
      make(), {for_ever, 6, {Dozing(), hook}},
      {.input_fn = sleepy_input(1), .steps = 1, .start_delay_secs = 0, .throttle_secs = 0, .every_steps = 2});
  const TimeProfile& profile = hook.profile();
  EXPECT_EQ(profile.steps, 6);
  EXPECT_EQ(sum_for("Dozing", profile.each_hook).count, 6);
  EXPECT_GE(profile.hooks, 6 * kNap);
  EXPECT_GE(profile.evaluation, 8 * kNap);
  EXPECT_GT(profile.checkpoints, 0);
  EXPECT_THAT(names_in(profile.stages), Not(Contains("map")));
  EXPECT_THAT(profile.ops, Not(Contains(testing::Field(&TimeProfile::Entry::name, HasSubstr("Random")))));
}

TEST_F(ProfilerTest, TheOpsOfALoopAndOfReplicasCountEachTime) {
  const ModelFn looping = model_with([](const Tensor& loss) {
    const auto turn = [](const Nest& v) {
      return Nest::tuple({v.at(0) + 1, host_function(after_a_nap<Tensor>, v.at(1), v.at(1).tensor().type())});
    };
    return while_loop([](const Nest& v) { return less(v.at(0), 3); }, turn, Nest::tuple({0, loss})).at(1).tensor();
  });
  const Entries ops = profile_of(make({}, looping), for_ever).ops;
  EXPECT_EQ(sum_for("While", ops).count, 10);
  EXPECT_EQ(sum_for("HostCallback", ops).count, 30);
  EXPECT_LT(sum_for("While", ops).seconds, sum_for("HostCallback", ops).seconds);

  const Entries mirrored = profile_of(make({.train_distribute = MirroredStrategy({"cpu:0", "cpu:1"})}), for_ever).ops;
  EXPECT_THAT(mirrored, Contains(testing::Field(&TimeProfile::Entry::node, testing::StartsWith("replica_1/"))));
  EXPECT_GE(sum_for("CombineReplicas", mirrored).count, 10);
}

TEST_F(ProfilerTest, ItChangesNoResultAndLeavesNothingOn) {
  const ProfilerHook hook({.save_steps = 7});
  Estimator(line_model_with(), {path("plain"), {.tf_random_seed = 1}}).train(for_ever, {.steps = 30});
  make({.tf_random_seed = 1}).train(for_ever, {.hooks = {hook}, .steps = 30});
  EXPECT_EQ(read("model/model.ckpt-30.data-00000-of-00001"), read("plain/model.ckpt-30.data-00000-of-00001"));
  EXPECT_FALSE(timing::may_be_recording());
}

TEST_F(ProfilerTest, APeriodWritesOneStepEachTime) {
  const ProfilerHook hook({.save_steps = 4, .output_dir = path("a/b"), .show_memory = true});
  make().train(for_ever, {.steps = 2});
  make().train(for_ever, {.hooks = {hook}, .steps = 9});
  EXPECT_THAT(list("a/b"), ElementsAre("timeline-10.json", "timeline-6.json"));
  const std::string trace = read("a/b/timeline-10.json");
  EXPECT_EQ(occurrences(trace, R"("cat":"step")"), 1);
  EXPECT_GT(occurrences(trace, R"("ph":"C")"), 1);
  EXPECT_GT(occurrences(trace, R"("ph":"s")"), 1);

  make().evaluate(four_batches, {.hooks = {hook}});
  EXPECT_EQ(hook.profile().steps, 4);
  EXPECT_EQ(hook.profile().trace_path, path("a/b/timeline-4.json"));
  const ProfilerHook plain({.show_dataflow = false});
  for (const Nest& row : make().predict(four_batches, {.hooks = {plain}})) std::ignore = row;
  EXPECT_EQ(occurrences(read("model/trace.json"), R"("ph":"s")") + occurrences(read("model/trace.json"), "bytes"), 0);
  EXPECT_EQ(plain.profile().steps, 4);
  EXPECT_TRUE(throws([] { ProfilerHook({1, 1.0}); }, {"save_steps and save_secs"}));
}

TEST_F(ProfilerTest, NamesStayText) {
  const std::string name = "a\"\\\n\x1b[2J\xff";
  const std::string trace = format_chrome_trace({{name, "Op", name, 5, 1, name + std::string(1 << 20, 'x')}});
  EXPECT_TRUE(is_json_text(trace));
  EXPECT_THAT(trace,
              testing::AllOf(HasSubstr(R"("a\"\\)"), Not(HasSubstr("\x1b")), testing::SizeIs(testing::Lt(2000))));
  EXPECT_THAT((TimeProfile{.steps = 1, .compute = 1, .ops = {{name, name, 1, 1}}}).summary(), Not(HasSubstr("\x1b")));
}

using SessionTraceTest = GraphTest;

TEST_F(SessionTraceTest, ALongRunKeepsItsEndInBoundedRoom) {
  const Tensor limit = placeholder(DType::kInt32, {});
  const Nest last = while_loop([&](const Nest& i) { return less(i, limit); }, [](const Nest& i) { return i + 1; }, 0);
  session.run(last, {{limit, 1}});
  const SessionTrace trace(session);
  EXPECT_THAT(trace.events(), testing::IsEmpty());
  session.run(last, {{limit, static_cast<int>(timing::Track::kMostEvents)}});
  const std::vector<TraceEvent> events = trace.events();
  ASSERT_EQ(events.size(), 50'000);
  EXPECT_EQ(events[0].name, "step");
  EXPECT_EQ(events[1].name, "While");
  EXPECT_TRUE(std::ranges::is_sorted(events, {}, &TraceEvent::start_ns));
  EXPECT_LE(events.back().start_ns + events.back().duration_ns, events[1].start_ns + events[1].duration_ns);
}

}  // namespace
}  // namespace reckon
