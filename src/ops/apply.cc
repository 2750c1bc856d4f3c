#include "ops/apply.h"

#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "ops/checks.h"
#include "ops/variable_resource.h"

namespace reckon {
namespace {

constexpr int64_t kElementsPerTask = 1 << 14;

Types infer_update(const Node& node) {
  const VariableResource& variable = variable_of(node);
  const size_t gradient = node.inputs.size() - 1;
  expect_float(node, 0);
  expect_dtype(node, 0, variable.type().dtype);
  expect_dtype(node, gradient, variable.type().dtype);
  expect_rank(node, node.shape(0), 0);
  const Shape& shape = variable.type().shape;
  merge_shapes(node, node.shape(gradient), node.is(kApplySparse) ? shape.with(0, Shape::kUnknown) : shape);
  return no_result(node);
}

// Updates the elements from `first` on, one for each of `gradient`.
void update_float64(const KernelArgs& args, int64_t first, std::span<const double> gradient) {
  const kernels::Rule& rule = args.attrs().object<RuleAttr>("rule").rule;
  const auto rate = args.input(0).number<double>();
  std::array<double*, 3> parts{};
  for (size_t i = 0; i < args.node().resources.size(); ++i) {
    parts.at(i) = write_variable(args, i).mutable_data<double>().data() + first;
  }
  double no_slot = 0;
  for (size_t i = 0; i < gradient.size(); ++i) {
    kernels::apply_one(rule, rate, gradient[i], parts[0][i], parts[1] ? parts[1][i] : no_slot,
                       parts[2] ? parts[2][i] : no_slot);
  }
}

void update_all(KernelArgs& args) {
  merge_shapes(args.node(), args.input(1).shape(), variable_of(args.node()).type().shape);
  if (args.input(1).dtype() == DType::kFloat64) return update_float64(args, 0, args.input(1).data<double>());
  const kernels::Rule& rule = args.attrs().object<RuleAttr>("rule").rule;
  const auto rate = args.input(0).number<float>();
  const auto gradient = args.input(1).data<float>();
  const kernels::Trainable whole = trainable_at(args, 0, args.node().resources.size());
  parallel_for((std::ssize(gradient) + kElementsPerTask - 1) / kElementsPerTask, [&](int64_t task) {
    const int64_t first = task * kElementsPerTask;
    const auto shift = [&](float* elements) { return elements ? elements + first : nullptr; };
    kernels::apply_dense(rule, rate, {shift(whole.weights), {shift(whole.slots[0]), shift(whole.slots[1])}},
                         gradient.subspan(first, std::min(kElementsPerTask, std::ssize(gradient) - first)));
  });
}

void update_rows(KernelArgs& args) {
  const Shape& shape = variable_of(args.node()).type().shape;
  const auto ids = checked_ids(args.node(), args.input(1), shape[0]);
  merge_shapes(args.node(), args.input(2).shape(), shape.with(0, std::ssize(ids)));
  const int64_t width = shape.slice(1).num_elements();
  if (args.input(2).dtype() == DType::kFloat64) {
    for (size_t i = 0; i < ids.size(); ++i) {
      update_float64(args, ids[i] * width, args.input(2).data<double>().subspan(i * width, width));
    }
    return;
  }
  kernels::apply_rows(args.attrs().object<RuleAttr>("rule").rule, args.input(0).number<float>(),
                      trainable_at(args, 0, args.node().resources.size()), width, ids,
                      args.input(2).data<float>().data());
}

const OpDef kAdamRate{
    .name = "AdamRate",
    .infer = same_as_input,
    .kernel =
        [](KernelArgs& args) {
          const auto step = static_cast<float>(args.input(1).number<int64_t>() + 1);
          const auto share = [&](std::string_view beta) {
            return 1 - std::pow(static_cast<float>(args.attrs().get<double>(beta)), step);
          };
          args.output(0, {}).mutable_data<float>()[0] =
              args.input(0).number<float>() * std::sqrt(share("beta_2")) / share("beta_1");
        },
};

Tensor make_update(const OpDef& op, const Update& update, Tensors inputs) {
  Resources resources;
  for (const Variable& variable : update.variables) resources.push_back(variable.resource());
  return make_op(op, std::move(inputs), {{"rule", update.rule}}, std::move(resources));
}

}  // namespace

const OpDef kApplyDense{.name = "ApplyDense", .effect = Effect::kWrites, .infer = infer_update, .kernel = update_all};

const OpDef kApplySparse{
    .name = "ApplySparse", .effect = Effect::kWrites, .infer = infer_update, .kernel = update_rows};

kernels::Trainable trainable_at(const KernelArgs& args, size_t first, size_t count) {
  const auto elements = [&](size_t i) {
    return i < count ? write_variable(args, first + i).mutable_data<float>().data() : nullptr;
  };
  return {elements(0), {elements(1), elements(2)}};
}

Tensor apply_dense(const Update& update, const Tensor& gradient) {
  return make_update(kApplyDense, update, {update.learning_rate, gradient});
}

Tensor apply_sparse(const Update& update, const Tensor& ids, const Tensor& rows) {
  return make_update(kApplySparse, update, {update.learning_rate, ids, rows});
}

Tensor adam_rate(const Tensor& learning_rate, const Tensor& steps_done, const kernels::Adam& rule) {
  return make_op(kAdamRate, {learning_rate, steps_done},
                 {{"beta_1", double{rule.beta_1}}, {"beta_2", double{rule.beta_2}}});
}

}  // namespace reckon
