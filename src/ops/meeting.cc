#include "ops/meeting.h"

#include <algorithm>
#include <ranges>

#include "ops/elementwise.h"

namespace reckon {
namespace {

// The replicas that take part, and their values for one input.
class Attendance {
 public:
  explicit Attendance(std::span<const Values> replicas) : replicas_(replicas) {}

  /// Calls visit(value, the replica's share of the weight).
  template <class Visit>
  void for_each(size_t input, const MeetingPart& part, const Visit& visit) const {
    double total = 0;
    for (const Values& replica : present()) total += weight(replica, part);
    for (const Values& replica : present()) {
      const bool is_weighted = part.weight != MeetingPart::kUnweighted;
      visit(replica[input], !is_weighted ? 1.0 : total == 0 ? 0.0 : weight(replica, part) / total);
    }
  }

  [[nodiscard]] const Values& first() const { return *present().begin(); }
  [[nodiscard]] bool is_empty() const { return present().empty(); }

 private:
  static bool has_rows(const Values& replica) { return replica[0].number<double>() > 0; }
  static double weight(const Values& replica, const MeetingPart& part) {
    return part.weight == MeetingPart::kUnweighted ? 1 : replica[part.weight].number<double>();
  }
  [[nodiscard]] std::ranges::filter_view<std::span<const Values>, bool (*)(const Values&)> present() const {
    return {replicas_, has_rows};
  }

  std::span<const Values> replicas_;
};

void check_attendance(std::span<const MeetingPart> parts, std::span<const Values> replicas) {
  if (parts.empty() || replicas.empty()) fail("A meeting of replicas needs a replica, and its number of rows.");
  for (const Values& replica : replicas) {
    if (replica.size() != parts.size()) {
      fail("A replica brings {} values where {} are due. All must have the same model.", replica.size(), parts.size());
    }
    const auto is_weight = [&](int64_t i) {
      return i >= 0 && i < std::ssize(replica) && is_number(replica[i].dtype()) && replica[i].size() == 1;
    };
    for (const MeetingPart& part : parts) {
      if (is_weight(0) && (part.weight == MeetingPart::kUnweighted || is_weight(part.weight))) continue;
      fail("A replica's rows and weights must be single numbers.");
    }
  }
}

void expect_alike(const Value& first, const Value& other, bool is_rows) {
  const Shape &a = first.shape(), &b = other.shape();
  const bool fits = is_rows ? a.rank() > 0 && b.rank() > 0 && a.slice(1) == b.slice(1) : a == b;
  if (fits && first.dtype() == other.dtype() && first.has_value()) return;
  fail("One replica has {} {} where another has {} {}. All must have the same model.", first.dtype(), a, other.dtype(),
       b);
}

// A share of 0 leaves the value out, since that may be the NaN of a mean over nothing.
void add_scaled(const Value& value, double share, Value& out, int64_t offset) {
  if (share == 0) return;
  visit_type(out.dtype(), [&]<class T>(T) {
    const T* from = value.data<T>().data();
    const auto factor = static_cast<T>(share);
    for (T& to : out.mutable_data<T>().subspan(offset, value.size())) {
      to = wrapping(std::plus())(to, static_cast<T>(factor * *from++));
    }
  });
}

void combine_part(const Attendance& attendance, size_t input, const MeetingPart& part, Value& out) {
  const Value& first = attendance.first()[input];
  int64_t rows = 0;
  attendance.for_each(input, part, [&](const Value& value, double) {
    expect_alike(first, value, part.is_rows);
    if (part.is_rows) rows += value.shape()[0];
  });
  const bool is_unweighted = part.weight == MeetingPart::kUnweighted;
  const bool adds = is_unweighted ? !part.is_rows && is_number(first.dtype()) : is_floating(first.dtype());
  if (!adds && !part.is_rows) return out.copy_from(first);

  out.reset(first.dtype(), part.is_rows ? first.shape().with(0, rows) : first.shape());
  if (adds) std::ranges::fill(out.mutable_bytes(), std::byte{0});
  int64_t offset = 0;
  attendance.for_each(input, part, [&](const Value& value, double share) {
    adds ? add_scaled(value, share, out, offset) : out.copy_elements(offset, value, 0, value.size());
    if (part.is_rows) offset += value.size();
  });
}

Types infer_meeting(const Node& node) {
  Types types;
  for (const MeetingPart& part : parts_of(node.attrs)) {
    const auto& [dtype, shape] = node.inputs[types.size()].type();
    types.push_back({dtype, part.is_rows && shape.has_rank() ? shape.with(0, Shape::kUnknown) : shape});
  }
  return types;
}

OpDef marker_op(std::string_view name) {
  return {
      .name = name,
      .infer = infer_meeting,
      .kernel =
          [](KernelArgs& args) {
            for (size_t i = 0; i < args.num_inputs(); ++i) args.forward(i, args.input(i));
          },
      // What comes back is the same in each replica, and meets again as part of the outer gradient.
      .gradient =
          [](const GradArgs& args) {
            Tensors gradients;
            for (const MeetingPart& part : parts_of(args.attrs())) {
              const Tensor& upstream = args.upstream(gradients.size());
              if (part.is_rows && upstream.defined()) {
                fail<Unimplemented>(
                    "A sparse gradient cannot be differentiated again when there are several replicas.");
              }
              gradients.push_back(upstream);
            }
            return gradients;
          },
  };
}

void combine_inputs(KernelArgs& args) {
  struct Room {
    MeetingParts parts;
    std::vector<Values> replicas;
    Values results;
  };
  auto& [parts, replicas, results] = args.scratch<Room>();
  if (parts.empty()) parts = parts_of(args.attrs());
  replicas.resize(args.num_inputs() / parts.size());
  for (size_t i = 0; i < args.num_inputs(); ++i) replicas[i / parts.size()].push_back(args.input(i));
  // Holding the inputs any longer would keep their makers from reusing them.
  const auto release = [&] { std::ranges::for_each(replicas, &Values::clear); };
  try {
    combine(parts, replicas, results);
  } catch (...) {
    release();
    throw;
  }
  release();
  for (size_t i = 0; i < parts.size(); ++i) std::swap(results[i], args.outputs()[i].value);
}

}  // namespace

const OpDef kMeetGradients = marker_op("MeetGradients");
const OpDef kMeetValues = marker_op("MeetValues");
const OpDef kCombineReplicas{.name = "CombineReplicas", .infer = infer_meeting, .kernel = combine_inputs};

MeetingParts parts_of(const Attrs& attrs) {
  const auto& are_rows = attrs.get<std::vector<int64_t>>("are_rows");
  MeetingParts parts;
  for (const int64_t weight : attrs.get<std::vector<int64_t>>("weights")) {
    parts.push_back({are_rows[parts.size()] != 0, weight});
  }
  return parts;
}

void combine(std::span<const MeetingPart> parts, std::span<const Values> replicas, Values& results) {
  check_attendance(parts, replicas);
  const Attendance attendance(replicas);
  results.resize(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    attendance.is_empty() ? results[i].copy_from(replicas[0][i]) : combine_part(attendance, i, parts[i], results[i]);
  }
}

size_t Meeting::append(const Tensor& value, bool is_rows, const Tensor& weight) {
  MeetingPart part{is_rows};
  if (weight.defined()) {
    const auto is_weight = [&](size_t i) { return id_of(inputs_[i]) == id_of(weight) && parts_[i] == MeetingPart(); };
    size_t place = 0;
    while (place < inputs_.size() && !is_weight(place)) ++place;
    if (place == inputs_.size()) {
      inputs_.push_back(weight);
      parts_.emplace_back();
    }
    part.weight = static_cast<int64_t>(place);
  }
  inputs_.push_back(value);
  parts_.push_back(part);
  return inputs_.size() - 1;
}

Tensors Meeting::hold(const OpDef& marker) const {
  std::vector<int64_t> are_rows, weights;
  for (const MeetingPart& part : parts_) {
    are_rows.push_back(part.is_rows ? 1 : 0);
    weights.push_back(part.weight);
  }
  return outputs_of(make_node(marker, inputs_, {{"are_rows", are_rows}, {"weights", weights}}));
}

}  // namespace reckon
