#include "device/twins.h"

#include <ATen/core/LegacyTypeDispatch.h>

#include <algorithm>

#include "device/call.h"

namespace reckon {
namespace {

// The attribute "twin", which keeps the node's new OpDef alive.
struct Twin : AttrObject {
  OpDef def;
};

// A user's op, which holds its own definition, may have any name.
const DeviceKernel* kernel_for(const Node& node) {
  if (node.attrs.find<std::shared_ptr<const AttrObject>>("definition") != nullptr) return nullptr;
  const auto found = std::ranges::find(device_kernels(), node.op->name, &DeviceKernel::op);
  return found == device_kernels().end() ? nullptr : &*found;
}

// Sizes and positions, on which the shape of a result may depend.
bool is_setting(const Value& value) {
  return value.device_array() == nullptr && is_integer(value.dtype()) && value.size() <= Shape::kMaxRank;
}

bool stands_for(const Tensor& stand_in, const Value& value) {
  return stand_in.shape() == value.shape() &&
         (!stand_in.has_value() || (is_setting(value) && value_of(stand_in) == value));
}

Tensor stand_in_for(const Node& node, const Value& value) {
  if (is_setting(value)) return to_tensor(value);
  auto bare = std::make_shared<Node>();
  bare->op = node.op;
  bare->types = {{value.dtype(), value.shape()}};
  return {bare, 0};
}

// The op's own shape rule finds the mistakes and the results' shapes, so no device kernel repeats it. It runs again
// only when the inputs change shape.
const Node& checked_node(KernelArgs& args, const OpDef& original) {
  auto& checked = args.scratch<NodePtr>();
  bool is_current = checked != nullptr;
  for (size_t i = 0; is_current && i < args.num_inputs(); ++i) {
    is_current = stands_for(checked->inputs[i], args.input(i));
  }
  if (is_current) return *checked;
  auto node = std::make_shared<Node>(args.node());
  node->op = &original;
  for (size_t i = 0; i < args.num_inputs(); ++i) node->inputs[i] = stand_in_for(*node, args.input(i));
  node->types = original.infer(*node);
  return *(checked = std::move(node));
}

bool has_empty_input(const KernelArgs& args) {
  for (size_t i = 0; i < args.num_inputs(); ++i) {
    if (args.input(i).size() == 0) return true;
  }
  return false;
}

void run_twin(const DeviceKernel& kernel, const OpDef& original, KernelArgs& args) {
  DeviceCall call(args, checked_node(args, original));
  if (args.node().resources.empty() && has_empty_input(args)) return call.run_on_host();
  const Device& device = *args.node().device;
  const at::AutoDispatchBelowADInplaceOrView no_autograd;
  translating_errors(device, args.node().name, [&] {
    backend_of(device).run([&] {
      if (const at::Tensor result = kernel.run(call); result.defined()) call.set(0, result);
    });
  });
}

}  // namespace

const DeviceKernels& device_kernels() {
  static const DeviceKernels all = [] {
    DeviceKernels kernels;
    for (const auto family : {array_kernels, elementwise_kernels, image_kernels, product_kernels, reduction_kernels,
                              row_kernels, variable_kernels}) {
      std::ranges::copy(family(), std::back_inserter(kernels));
    }
    return kernels;
  }();
  return all;
}

Abilities abilities_of(const Node& node) {
  const DeviceKernel* kernel = kernel_for(node);
  if (kernel == nullptr) return {};
  const auto is_string = [](const Tensor& input) { return input.dtype() == DType::kString; };
  const bool has_twin = kernel->run != nullptr && std::ranges::none_of(node.inputs, is_string) &&
                        (kernel->trait != DeviceKernel::kFloatsOnly || is_floating(node.dtype(0)));
  return {kernel->needs, has_twin, kernel->trait == DeviceKernel::kHeavy};
}

std::vector<std::string_view> ops_with_twins() {
  std::vector<std::string_view> names;
  for (const DeviceKernel& kernel : device_kernels()) {
    if (kernel.run != nullptr) names.push_back(kernel.op);
  }
  return names;
}

void use_twin(Node& node, const Device& device) {
  const auto twin = std::make_shared<Twin>();
  twin->def = {.name = node.op->name,
               .effect = node.op->effect,
               .kernel = [kernel = kernel_for(node), original = node.op](KernelArgs& args) {
                 run_twin(*kernel, *original, args);
               }};
  node.op = &twin->def;
  node.attrs.set("twin", twin);
  node.device = device;
}

}  // namespace reckon
