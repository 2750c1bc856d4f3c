// What the placement pass needs of devices: the twins of the ops that can run on one, and the copies between them.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "graph/op.h"

namespace reckon {

/// Where a kernel wants one of its inputs.
enum class Need : char {
  kDevice = 'd',
  kHost = 'h',
  kShape = 's',    ///< Anywhere: it looks only at the shape.
  kIndices = 'i',  ///< On the host or on its device. It checks them first, because a GPU does not survive a bad one.
  kView = 'v',     ///< Anywhere: its result is the same memory, in another shape.
};

/// What is known of a node's op. Without an entry in the table of kernels, it runs on the host and needs all there.
struct Abilities {
  std::string_view needs = "h";  ///< A letter for each input. The last one stands for any more.
  bool has_twin = false;
  bool is_heavy = false;  ///< Worth copying its inputs to a device for.

  [[nodiscard]] Need need(size_t input) const { return static_cast<Need>(needs[std::min(input, needs.size() - 1)]); }
};

Abilities abilities_of(const Node& node);

/// The names of the ops that have a twin.
std::vector<std::string_view> ops_with_twins();

/// Gives a node of a Program, whose op has a twin, the kernel for `device`.
void use_twin(Node& node, const Device& device);

/// `x` on each of `targets`, which are not where it is. A constant is copied just once.
Tensors copies_on(const std::vector<Device>& targets, const Tensor& x);

/// An AddN whose terms are each on another device of one kind. The sum is on that of the first.
extern const OpDef kSumAcrossDevices;

}  // namespace reckon
