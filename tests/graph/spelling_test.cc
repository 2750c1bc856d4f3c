// What a user would write first means what they expect, or does not compile.
#include <sstream>

#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

template <class Axis>
constexpr bool kReducesByABareList = requires(Tensor x, Axis axis) { reduce_sum(x, {axis, axis}); };
static_assert(!kReducesByABareList<int>);

TEST(Spelling, NumbersVariablesPairsAndListsMakeNests) {
  const Tensor x = ones({1});
  const Variable w(2.0);
  std::ostringstream text;
  text << Nest::tuple({0, x}) << Nest{x, w} << Nest(std::pair(x, 3)) << Nest(Tensors{x}) << Nest{{"w", w}, {"n", 1}};
  EXPECT_EQ(text.str(), "(0, [1])([1], 2)([1], 3)([1]){n: 1, w: 2}");
}

TEST(Spelling, ShapesPrintAndCountFromTheEnd) {
  Tensor x = ones({2, 3});
  x += 1;
  std::ostringstream text;
  text << x.dtype() << x.shape() << x.shape()[-1] << ' ' << reduce_sum(x);
  EXPECT_EQ(text.str(), "float32[2, 3]3 12");
  EXPECT_TRUE(throws([&] { (void)x.shape()[2]; }, {"[2, 3] has no axis 2"}));
}

TEST_F(GraphTest, AResultMayBeHeldByReference) {
  const Variable w(2.0, {"w"});
  const Tensor& y = run(w * 2);
  const Tensor& z = run({y, w}).at(1).tensor();
  EXPECT_EQ(y.item<int>() + z.item<int>(), 6);
  EXPECT_TRUE(throws([&] { run(w * 2, {{w, 1}}); }, {"\"w\" cannot be fed", "set_value"}));
}

TEST_F(GraphTest, MetricsCanStartAnew) {
  const Metric count = metrics::sum(1);
  run(count.update_op);
  EXPECT_EQ(run(count.update_op).tensor().item<int>(), 2);
  session.reset_local_variables();
  EXPECT_EQ(run(count.update_op).tensor().item<int>(), 1);
}

TEST(Spelling, AHookCannotTakeAnEagerGlobalStepForTheModels) {
  struct Asker : Hook {
    Nest before_run(RunContext&) override { return global_step(); }
  };
  const Scratch scratch;
  const Estimator estimator([](const Nest& x, const Nest&,
                               Mode) { return EstimatorSpec{.loss = x, .train_op = global_step().assign_add(1)}; },
                            {.model_dir = scratch.path()});
  EXPECT_TRUE(
      throws<FailedPrecondition>([&] { estimator.train([] { return Nest(1.0); }, {.hooks = {Asker()}, .steps = 1}); },
                                 {"begin()", "context.global_step"}));
  EXPECT_EQ(global_step().name(), "global_step");
}

}  // namespace
}  // namespace reckon
