// What runs where, and how devices are asked for.
#include "device/harness.h"
#include "ops/variable_resource.h"
#include "runtime/runner.h"

namespace reckon {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Not;

constexpr Device kMissingGpu{Device::Kind::kGpu, 99};

TEST(DeviceNames, AreThoseOfTensorFlowAndPyTorch) {
  for (const char* name :
       {"gpu:1", "cuda:1", "/gpu:1", "/device:GPU:1", "/job:localhost/replica:0/task:0/device:GPU:1"}) {
    EXPECT_EQ(format_as(Device::parse(name)), "gpu:1");
  }
  EXPECT_EQ(Device::parse("CPU"), Device());
  for (const char* name : {"", "tpu:0", "gpu:", "gpu:-1", "gpu:1x", "gpu:99999999999", "/job:ps/task:0/cpu:0"}) {
    EXPECT_TRUE(throws([&] { Device::parse(name); }, {name, "gpu:1"}));
  }
}

TEST_F(GraphTest, AGpuThatIsNotThereIsAnErrorUnlessPlacementIsSoft) {
  EXPECT_TRUE(throws<FailedPrecondition>([&] { Session(graph, {.device = kMissingGpu}); }, {"gpu:99 was asked for"}));
  EXPECT_TRUE(throws<FailedPrecondition>(
      [] {
        Estimator([](const Nest&, const Nest&, Mode) { return EstimatorSpec(); }, {.config = {.device = kMissingGpu}});
      },
      {"gpu:99"}));
  const DeviceScope scope(kMissingGpu);
  const Tensor y = matmul(placeholder_with_default(ones({1, 2}), {1, 2}), ones({2, 1}));
  EXPECT_TRUE(throws<FailedPrecondition>([&] { run(y); }, {"gpu:99 was asked for"}));
  EXPECT_THAT(floats(Session(graph, {.config = {.allow_soft_placement = true}}).run(y)), ElementsAre(2));
}

TEST_F(GraphTest, AShareOfMemoryIsCheckedEvenWithoutAGpu) {
  EXPECT_TRUE(throws([&] { Session(graph, {.config = {.gpu_options = {1.5}}}); }, {"memory_fraction is 1.5"}));
}

TEST_P(OnDevice, StringsAndOpsWithoutAKernelStayOnTheCpu) {
  const Op shift({.name = "Exp", .kernel = [](const Tensors& x) { return Tensors{x[0] + 1}; }});
  EXPECT_TRUE(agrees_with_cpu([&] {
    const Tensor words = Variable(constant<std::string>({"a", "b", "c"}));
    const Tensor rows = Variable(seeded({5, 3}, 1)).gather_rows(string_to_hash_bucket_fast(words, 5));
    return Nest::tuple({gather(words, argmax(rows, 1)), tanh(shift({rows})[0])});
  }));
  EXPECT_THAT(ops_on(device()), ElementsAre("ArgMax", "ResourceGather"));
  EXPECT_THAT(ops_on(Device()), IsSupersetOf({"StringToHashBucketFast", "GatherV2", "Exp"}));
}

TEST_P(OnDevice, AScopeKeepsATableAndItsUpdatesOnTheCpu) {
  EXPECT_TRUE(agrees_with_cpu(
      [] {
        const auto look_up = [] {
          const DeviceScope on_host("/cpu:0");
          return layers::embedding(constant<int64_t>({1, 4, 1}), 5, 3);
        };
        return Adagrad({0.1}).minimize(reduce_sum(square(layers::dense(look_up(), 2))));
      },
      3));
  EXPECT_THAT(ops_on(Device()), IsSupersetOf({"ResourceGather", "ApplySparse"}));
  EXPECT_THAT(ops_on(device()), testing::AllOf(Contains("ApplyDense"), Not(Contains("ApplySparse"))));
}

TEST_P(OnDevice, AScopeUsesTheDeviceInASessionOfTheCpu) {
  const Graph graph;
  const Graph::Scope building(graph);
  const DeviceScope scope(device());
  const Tensor y = Variable(ones({2})).read() * 3;
  Session session(graph, options_for(Device()));
  session.initialize_variables();
  EXPECT_THAT(floats(session.run(y)), ElementsAre(3, 3));
  EXPECT_THAT(ops_on(device()), Contains("Mul"));
}

TEST_P(OnDevice, AVariableStaysThereUntilTheHostAsksForIt) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Variable total(zeros({2}));
  const Tensor add = total.assign_add(ones({2}));
  Session session(graph, options_for(device()));
  session.initialize_variables();
  session.run(add);
  const Tensor kept = session.get_value(total);
  session.run(add);
  EXPECT_THAT(floats(kept), ElementsAre(1, 1));
  EXPECT_THAT(floats(session.get_value(total)), ElementsAre(2, 2));
  session.set_value(total, constant<float>({5, 6}));
  session.run(add);
  EXPECT_THAT(floats(session.run(total.read())), ElementsAre(6, 7));
  EXPECT_NE(session.runner().store().get<VariableState>(total.resource()).value.device_array(), nullptr);
}

TEST_P(OnDevice, AReadDoesNotSeeALaterWrite) {
  EXPECT_TRUE(agrees_with_cpu(
      [] {
        const Variable x(seeded({4, 2}, 1));
        const Tensor whole = x.read(), part = slice(x, 0, 1, 2);
        const ControlDependencies after({x.assign_add(whole)});
        return Nest::tuple({whole * 2, part * 2, x.read()});
      },
      2));
}

TEST_P(OnDevice, BranchesAndLoopsRunOnTheCpuWithTheDevicesVariables) {
  EXPECT_TRUE(agrees_with_cpu(
      [] {
        const Variable w(seeded({2, 2}, 1)), total(zeros({2, 2}));
        const Tensor x = while_loop([](const Nest& state) { return less(state.at(0), 3); },
                                    [&](const Nest& state) {
                                      return Nest::tuple({state.at(0).tensor() + 1, tanh(matmul(state.at(1), w))});
                                    },
                                    Nest::tuple({Tensor(0), ones({2, 2})}))
                             .at(1);
        const Nest added = cond(
            greater(reduce_sum(square(w)), 0),
            [&] {
              total.assign_add(w);
              return Nest(Tensor(1));
            },
            [] { return Nest(Tensor(0)); });
        return Nest::tuple({added, total.read() * 2, SGD({0.1}).minimize(reduce_sum(x), std::nullopt, Variables{w})});
      },
      3));
}

TEST_P(OnDevice, TensorsTravelAndAreSummedAcrossDevices) {
  REQUIRE_DEVICES(GetParam(), 2)
  const int count = GetParam() == Device::Kind::kGpu ? std::min(gpu_count(), 3) : 3;
  const Graph graph;
  const Graph::Scope building(graph);
  const Tensor x = Variable(constant<float>({1, 2})).read();
  Tensors terms;
  for (int i = 0; i < count; ++i) {
    const DeviceScope scope(device(i));
    terms.push_back(x * (i + 1));
  }
  Session session(graph, options_for(device()));
  session.initialize_variables();
  const float sum = count == 3 ? 6 : 3;
  EXPECT_THAT(floats(session.run(add_n(terms))), ElementsAre(sum, 2 * sum));
  EXPECT_THAT(ops_on(device(1)), ElementsAre("Mul"));
  EXPECT_THAT(ops_on(device()), Contains("SumAcrossDevices"));
}

}  // namespace
}  // namespace reckon
