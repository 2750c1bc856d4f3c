// Each device kernel against the CPU's.
#include <limits>

#include "autodiff/cases.h"
#include "device/harness.h"
#include "device/twins.h"

namespace reckon {
namespace {

using testing::Contains;

using Examples = std::map<std::string, std::function<Nest()>>;

Nest all_of(const Tensors& tensors) { return Nest::tuple({tensors.begin(), tensors.end()}); }

// The result, and its gradients of first and second order.
Nest differentiated(const Tensor& y, const Tensors& inputs) {
  Tensors results{y};
  Tensor last = y;
  for (int order = 0; order < 2 && last.defined(); ++order) {
    const Tensors slopes = gradients(reduce_sum(square(last + 0.25)), inputs);
    std::ranges::copy_if(slopes, std::back_inserter(results), &Tensor::defined);
    last = slopes[0];
  }
  return all_of(results);
}

void add_differentiable(Examples& examples) {
  for (const op_cases::Case& each : op_cases::cases()) {
    for (const DType dtype : std::set{each.dtype, DType::kFloat32}) {
      examples[each.name + " " + std::string(format_as(dtype))] = [=] {
        Tensors inputs;
        for (const Shape& shape : each.shapes) inputs.push_back(resident(shape, inputs.size() + 1, dtype, each.low));
        return differentiated(each.f(inputs), inputs);
      };
    }
  }
}

void add_windows(Examples& examples) {
  for (const Padding padding : {Padding::kValid, Padding::kSame}) {
    for (const int64_t size : {1, 2, 3, 4}) {
      examples["windows " + std::to_string(size) + (padding == Padding::kSame ? " same" : " valid")] = [=] {
        const Tensor x = resident({2, 9, 8, 3}), filters = resident({size, 3, 3, 2}, 2) / 8;
        const Tensors results{conv2d(x, filters, {{2, size}, padding}), max_pool2d(x, {size, 3}, {2, 3}, {padding}),
                              conv2d(x, filters, {.padding = padding, .dilations = 2}),
                              avg_pool2d(x, {3, size}, {size, 2}, {padding})};
        std::vector<Nest> all;
        for (const Tensor& y : results) all.push_back(all_of({y, gradients(reduce_sum(sin(y)), {x})[0]}));
        all.emplace_back(gradients(reduce_sum(sin(results[0])) + reduce_sum(sin(results[2])), {filters})[0]);
        return Nest::tuple(all);
      };
    }
  }
}

void add_integers(Examples& examples) {
  for (const DType dtype : {DType::kUInt8, DType::kInt32, DType::kInt64}) {
    examples[std::string(format_as(dtype))] = [=] {
      const Tensor x = cast(resident({3, 4}) * 60, dtype), y = cast(resident({4}, 2, DType::kFloat32, 1) * 3, dtype);
      return all_of({x + y, x - y, x * y, -x, abs(x), sign(x), square(x), maximum(x, y), floor_div(x, y),
                     floor_mod(x, y), pow(y, y), reduce_sum(x), reduce_max(x, {.axis = 0}), argmax(x, 1), cumsum(x),
                     add_n({x, x}), equal(x, y), transpose(x), gather(x, constant<int64_t>({2, 2}))});
    };
  }
}

Nest odd_numbers() {
  constexpr float kInfinity = std::numeric_limits<float>::infinity(), kNan = std::numeric_limits<float>::quiet_NaN();
  const Tensor x = Variable(constant<float>({kNan, -kInfinity, -3e10F, -2.5F, 0, 0.5F, 1.5F, 300, kInfinity}));
  const Tensor y = reverse(x, 0), finite = slice(x, 0, 2, 6);
  return all_of({sign(x),
                 floor(x),
                 ceil(x),
                 round(x),
                 relu(x),
                 maximum(x, y),
                 minimum(x, y),
                 divide_no_nan(y, x),
                 floor_div(finite, 2),
                 floor_mod(finite, -2),
                 reduce_max(x),
                 argmax(x, 0),
                 argmin(x, 0),
                 is_nan(x),
                 cast(x, DType::kInt32),
                 cast(x, DType::kInt64),
                 cast(x, DType::kUInt8),
                 cast(x, DType::kBool),
                 sigmoid_cross_entropy_with_logits(ones_like(finite), finite),
                 softplus(finite),
                 sigmoid(finite)});
}

Nest booleans() {
  const Tensor x = greater(resident({3, 4}), 0), y = less_equal(resident({4}, 2), 0);
  return all_of({logical_and(x, y), logical_or(x, y), logical_xor(x, y), logical_not(x), not_equal(x, y),
                 reduce_any(x, {.axis = 0}), reduce_all(x, {.axis = 1}), concat({x, x}, 1), where(y, x, y), where(x)});
}

Nest nothing() {
  const Variable table(seeded({3, 2}, 1));
  const Tensor ids = range(0), none = table.gather_rows(ids);
  return all_of({none, reduce_max(none, {.axis = 0}), reduce_sum(none), matmul(none, none, {.transpose_a = true}),
                 concat({none, table}, 0), softmax(none), table.scatter_add(ids, none), slice(table, 0, 1, 0),
                 segment_sum(none, constant<int64_t>({0, 0}), zeros({0})), SGD().minimize(reduce_sum(none))});
}

Nest scalars() {
  const Tensor x = reduce_sum(resident({3}));
  return all_of({reduce_sum(x), reduce_max(x), transpose(x), x * x, fill({2}, x), einsum(",->", {x, x}),
                 tensordot(resident({3}), resident({3}, 2), 1), gather(resident({4}), argmax(resident({4}, 2), 0)),
                 cumsum(resident({3}), {.reverse = true})});
}

Nest writes() {
  const Variable a(seeded({4, 2}, 1)), b(seeded({4, 2}, 2)), c(seeded({4, 2}, 3)), d(seeded({4, 2}, 4));
  const Tensor ids = constant<int64_t>({3, 0, 3}), rows = resident({3, 2});
  return all_of(
      {a.assign(b), b.assign_add(a), c.scatter_update(ids, rows), d.scatter_add(ids, rows), slice(b, 0, 1, 2)});
}

Nest layered() {
  const Tensor x = layers::dense(layers::dense(resident({5, 3}), 4, {.activation = relu}), 2);
  const Tensor dropped = dropout(resident({40, 25}), 0.3), shared = dropout(x, 0.5, {.noise_shape = {1, 2}});
  return all_of({x, dropped, shared, SGD().minimize(reduce_sum(square(x)))});
}

TEST_P(OnDevice, EveryKernelAgreesWithTheCpus) {
  Examples examples{{"odd numbers", odd_numbers}, {"booleans", booleans}, {"nothing", nothing},
                    {"scalars", scalars},         {"writes", writes},     {"layers", layered}};
  add_differentiable(examples);
  add_windows(examples);
  add_integers(examples);
  for (const auto& [name, build] : examples) {
    EXPECT_NO_THROW(EXPECT_TRUE(agrees_with_cpu(build, 2)) << name) << name;
  }
  const std::set<std::string> tried = ops_on(device());
  for (const std::string_view op : ops_with_twins()) EXPECT_EQ(tried.count(std::string(op)), 1) << op;
}

TEST_P(OnDevice, EveryOptimizerAgreesWithTheCpus) {
  const std::vector<Optimizer> optimizers{
      SGD({0.1}),
      SGD({0.1, 0.9}),
      SGD({0.1, 0.9, true}),
      v1::MomentumOptimizer({0.1, 0.9}),
      v1::MomentumOptimizer({.learning_rate = 0.1, .momentum = 0.9, .use_nesterov = true}),
      Adagrad({0.1}),
      Ftrl({0.1}),
      Ftrl({0.1, -0.4, 0.1, 0.5, 0.2, 0.1, 0.3}),
      RMSprop({0.1}),
      RMSprop({0.1, 0.9, 0.5}),
      v1::RMSPropOptimizer({0.1}),
      Adam({0.1}),
      LazyAdam({0.1}),
      v1::AdamOptimizer({0.1})};
  for (size_t i = 0; i < optimizers.size(); ++i) {
    for (const DType dtype : {DType::kFloat32, DType::kFloat64}) {
      const auto train = [&] {
        const Variable table(seeded({6, 3}, 1, dtype)), weights(seeded({3, 2}, 2, dtype));
        const Tensor y = matmul(table.gather_rows(constant<int64_t>({4, 1, 4})), weights);
        return optimizers[i].minimize(reduce_sum(square(y - 1)), global_step());
      };
      EXPECT_TRUE(agrees_with_cpu(train, 4)) << "optimizer " << i << ", " << dtype;
    }
  }
  EXPECT_THAT(ops_on(device()), testing::AllOf(Contains("ApplyDense"), Contains("ApplySparse")));
}

TEST_P(OnDevice, BadIndicesAndShapesGetTheCpusErrorsAndHarmNothing) {
  const Graph graph;
  const Graph::Scope building(graph);
  const Variable table(ones({3, 2}));
  const Tensor ids = placeholder(DType::kInt64, {-1}), x = placeholder(DType::kFloat32, {-1, -1});
  Session session(graph, options_for(device()));
  session.initialize_variables();
  const auto run = [&](const Tensor& fetch) {
    return session.run(fetch, {{ids, constant<int64_t>({0, 3})}, {x, ones({4, 4})}});
  };
  EXPECT_TRUE(throws([&] { run(table.gather_rows(ids)); }, {"the index 3 is outside [0, 3)"}));
  EXPECT_TRUE(throws([&] { run(table.scatter_add(ids, ones({2, 2}))); }, {"the index 3 is outside [0, 3)"}));
  EXPECT_TRUE(throws([&] { run(gather(x, cast(table.read() * 7, DType::kInt64))); }, {"7 is outside [0, 4)"}));
  EXPECT_TRUE(throws([&] { run(matmul(x, table)); }, {"MatMul", "[4, 4] and [3, 2] do not multiply"}));
  EXPECT_TRUE(throws([&] { run(table.assign(x)); }, {"float32 [3, 2]", "float32 [4, 4]"}));
  EXPECT_EQ(run(reduce_sum(table)).tensor().item<float>(), 6);
}

}  // namespace
}  // namespace reckon
