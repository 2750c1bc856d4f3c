// Twins of the ops that touch variables. The update rules are those of kernels/update.h.
#include <array>
#include <unordered_map>

#include "device/call.h"
#include "ops/apply.h"
#include "ops/checks.h"
#include "ops/variable_resource.h"

namespace reckon {
namespace {

// Changes the weights `w` and the slots in place.
struct RuleStep {
  double rate;
  const at::Tensor& g;
  const at::Tensor& w;
  const at::Tensor& first;
  const at::Tensor& second;

  void operator()(kernels::Sgd) const { w.add_(g, -rate); }

  void operator()(kernels::Momentum rule) const {
    const double push = rule.is_v1 ? 1 : -rate;
    first.mul_(rule.momentum).add_(g, push);
    w.add_(rule.nesterov ? first.mul(rule.momentum).add_(g, push) : first, rule.is_v1 ? -rate : 1);
  }

  void operator()(kernels::Adagrad rule) const { w.addcdiv_(g, first.addcmul_(g, g).sqrt().add_(rule.epsilon), -rate); }

  void operator()(kernels::Ftrl rule) const {
    const at::Tensor before = first.pow(-rule.learning_rate_power);
    const at::Tensor after = first.addcmul_(g, g).pow(-rule.learning_rate_power);
    second.add_(g).add_(w, 2 * rule.l2_shrinkage).addcmul_(after.sub(before), w, -1 / rate);
    const at::Tensor curvature = after.add_(rule.beta).div_(rate).add_(2 * rule.l2);
    const at::Tensor excess = second.clamp(-rule.l1, rule.l1).sub_(second);
    w.copy_(excess.div(curvature).masked_fill_(excess.eq(0), 0));
  }

  void operator()(kernels::RmsProp rule) const {
    first.mul_(rule.rho).addcmul_(g, g, 1 - rule.rho);
    if (rule.momentum == 0 && !rule.is_v1) {
      w.addcdiv_(g, first.sqrt().add_(rule.epsilon), -rate);
    } else {
      w.sub_(second.mul_(rule.momentum).addcdiv_(g, first.add(rule.epsilon).sqrt_(), rate));
    }
  }

  void operator()(kernels::Adam rule) const {
    first.lerp_(g, 1 - rule.beta_1);
    second.mul_(rule.beta_2).addcmul_(g, g, 1 - rule.beta_2);
    w.addcdiv_(first, second.sqrt().add_(rule.epsilon), -rate);
  }
};

using WithSlots = std::array<at::Tensor, 3>;

void apply_rule(const DeviceCall& call, const at::Tensor& gradient, const WithSlots& parts) {
  std::visit(RuleStep{call.host(0).number<double>(), gradient, parts[0], parts[1], parts[2]},
             call.attrs().object<RuleAttr>("rule").rule);
}

at::Tensor row_ids(const DeviceCall& call, size_t input) {
  return call.indices(input, variable_of(call.node()).type().shape[0]);
}

at::Tensor update_densely(DeviceCall& call) {
  WithSlots parts;
  for (size_t i = 0; i < call.node().resources.size(); ++i) parts.at(i) = call.writable(i);
  apply_rule(call, call[1], parts);
  return {};
}

at::Tensor update_sparsely(DeviceCall& call) {
  merge_shapes(call.node(), call.shape(1), {call.shape(2)[0]});
  const at::Tensor ids = row_ids(call, 1);
  WithSlots rows;
  const size_t count = call.node().resources.size();
  for (size_t i = 0; i < count; ++i) rows.at(i) = call.readable(i).index_select(0, ids);
  apply_rule(call, call[2], rows);
  for (size_t i = 0; i < count; ++i) call.writable(i).index_copy_(0, ids, rows.at(i));
  return {};
}

// Of the rows for one id the last counts, and a device writes them in any order. So each becomes the last.
at::Tensor scatter_into(DeviceCall& call) {
  const at::Tensor ids = row_ids(call, 0);
  if (call.attrs().get<bool>("adds")) {
    call.writable(0).index_add_(0, ids, call[1]);
    return {};
  }
  Value sources;
  sources.copy_from(call.host(0));
  std::unordered_map<int64_t, int64_t> last;
  for (int64_t i = 0; const int64_t id : sources.data<int64_t>()) last[id] = i++;
  for (int64_t& id : sources.mutable_data<int64_t>()) id = last[id];
  call.writable(0).index_copy_(0, ids, call[1].index_select(0, call.upload(sources)));
  return {};
}

}  // namespace

DeviceKernels variable_kernels() {
  return {
      {"ReadVariableOp", "d",
       [](DeviceCall& call) {
         call.set(0, call.variable(0));
         return at::Tensor();
       }},
      {"ResourceGather", "i", [](DeviceCall& call) { return call.readable(0).index_select(0, row_ids(call, 0)); }},
      {"AssignVariableOp", "d",
       [](DeviceCall& call) {
         call.assign(0, call[0]);
         return at::Tensor();
       }},
      {"AssignAddVariableOp", "d",
       [](DeviceCall& call) {
         call.writable(0).add_(call[0]);
         return at::Tensor();
       }},
      {"ResourceScatter", "hd", scatter_into},
      {"ApplyDense", "hd", update_densely},
      {"ApplySparse", "hid", update_sparsely},
  };
}

}  // namespace reckon
