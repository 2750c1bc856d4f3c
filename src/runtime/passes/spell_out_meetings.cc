// The CPU's kernel for combining replicas would fetch every gradient from its device. So the sums and joins of floats
// are spelled out in ordinary ops, which `place` leaves on the devices. What they give is described at `combine`.
#include "ops/meeting.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "runtime/passes/place.h"

namespace reckon {
namespace {

class SpelledMeeting {
 public:
  explicit SpelledMeeting(const Node& node)
      : inputs_(node.inputs), parts_(parts_of(node.attrs)), replicas_(inputs_.size() / parts_.size()) {
    const DeviceScope on_host(Device{});
    for (size_t replica = 0; replica < replicas_; ++replica) has_rows_.push_back(greater(input(replica, 0), 0));
    is_deserted_ = logical_not(reduce_any(stack(has_rows_)));
  }

  [[nodiscard]] const MeetingParts& parts() const { return parts_; }

  [[nodiscard]] Tensor combined(size_t part) const {
    Tensors terms = shares(parts_[part].weight);
    for (size_t replica = 0; replica < replicas_; ++replica) {
      const Tensor& value = input(replica, part);
      const DeviceScope beside_it(value.node()->device);
      const Tensor share = cast(terms[replica], value.dtype());
      terms[replica] = where(equal(share, 0), 0, value * share);
      if (parts_[part].is_rows) terms[replica] = rows_if_present(terms[replica], replica);
    }
    const DeviceScope with_the_first(input(0, part).node()->device);
    return parts_[part].is_rows ? concat(terms, 0) : add_n(terms);
  }

 private:
  [[nodiscard]] const Tensor& input(size_t replica, size_t part) const {
    return inputs_[replica * parts_.size() + part];
  }

  [[nodiscard]] Tensors shares(int64_t weight) const {
    const DeviceScope on_host(Device{});
    const bool is_weighted = weight != MeetingPart::kUnweighted;
    Tensors shares;
    for (size_t replica = 0; replica < replicas_; ++replica) {
      const Tensor own = is_weighted ? reshape(input(replica, weight), {}) : Tensor(1);
      shares.push_back(where(has_rows_[replica], cast(own, DType::kFloat64), 0));
    }
    const Tensor total = is_weighted ? add_n(shares) : Tensor(1);
    for (Tensor& share : shares) share = divide_no_nan(share, total);
    shares[0] = where(is_deserted_, 1, shares[0]);
    return shares;
  }

  [[nodiscard]] Tensor rows_if_present(const Tensor& rows, size_t replica) const {
    const Tensor is_present = replica == 0 ? logical_or(has_rows_[0], is_deserted_) : has_rows_[replica];
    return gather(rows, range(where(is_present, dimension(rows, 0), 0)));
  }

  Tensors inputs_;
  MeetingParts parts_;
  size_t replicas_;
  Tensors has_rows_;
  Tensor is_deserted_;  // No replica has rows, and the first one's values stand.
};

}  // namespace

void spell_out_meetings(Program& program) {
  program.rewrite([](const NodePtr& node) -> std::optional<Tensors> {
    if (!node->is(kCombineReplicas)) return std::nullopt;
    const ControlDependencies after(node->control_inputs);
    const SpelledMeeting meeting(*node);
    const size_t count = meeting.parts().size();
    Tensors results(count);
    for (size_t part = 0; part < count; ++part) {
      // One of unknown rank could be a weight, which the node still needs.
      if (!is_floating(node->dtype(part)) || node->shape(part).rank() < 1) continue;
      results[part] = meeting.combined(part);
      const Tensor nothing = to_tensor(Value::zeros(node->dtype(part), {0}));
      for (size_t i = part; i < node->inputs.size(); i += count) node->inputs[i] = nothing;
    }
    return results;
  });
}

}  // namespace reckon
