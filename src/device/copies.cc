// The ops that carry values between the host and devices, and from one device to another.
#include "device/array.h"
#include "device/twins.h"
#include "ops/checks.h"

namespace reckon {
namespace {

// The attribute "targets".
struct Targets : AttrObject {
  explicit Targets(std::vector<Device> devices) : all(std::move(devices)) {}
  std::vector<Device> all;
};

const std::vector<Device>& targets_of(const Node& node) { return node.attrs.object<Targets>("targets").all; }

// Devices of one kind reach each other directly, and any others through the host.
void copy_to_targets(KernelArgs& args) {
  const Value& x = args.input(0);
  const Device source = device_of(x);
  const std::vector<Device>& targets = targets_of(args.node());
  std::vector<int> peers;
  for (const Device& target : targets) {
    if (target.kind == source.kind) peers.push_back(target.index);
  }
  std::vector<at::Tensor> copies;
  if (!peers.empty()) {
    translating_errors(source, "Sending a tensor",
                       [&] { copies = backend_of(source).broadcast(tensor_on(source, x), peers); });
  }
  auto next = copies.begin();
  for (size_t i = 0; i < targets.size(); ++i) {
    const Device& target = targets[i];
    args.forward(i, target.kind == source.kind ? device_value(target, x.dtype(), *next++) : copy_to(target, x));
  }
}

const OpDef kCopy{
    .name = "Copy",
    .infer = [](const Node& node) { return Types(targets_of(node).size(), node.inputs[0].type()); },
    .kernel =
        [](KernelArgs& args) {
          auto& kept = args.scratch<Values>();
          for (size_t i = 0; i < kept.size(); ++i) args.forward(i, kept[i]);
          if (!kept.empty()) return;
          copy_to_targets(args);
          if (!args.node().inputs[0].has_value()) return;
          for (const Slot& slot : args.outputs()) kept.push_back(slot.value);
        },
};

}  // namespace

Tensors copies_on(const std::vector<Device>& targets, const Tensor& x) {
  return outputs_of(make_node(kCopy, {x}, {{"targets", std::make_shared<Targets>(targets)}}));
}

const OpDef kSumAcrossDevices{
    .name = "SumAcrossDevices",
    .infer = same_as_input,
    .kernel =
        [](KernelArgs& args) {
          const Value& first = args.input(0);
          std::vector<at::Tensor> terms;
          for (size_t i = 0; i < args.num_inputs(); ++i) {
            merge_shapes(args.node(), first.shape(), args.input(i).shape());
            terms.push_back(tensor_on(device_of(args.input(i)), args.input(i)));
          }
          const Device root = device_of(first);
          translating_errors(root, "Summing across devices", [&] {
            args.forward(0, device_value(root, first.dtype(), backend_of(root).reduce(terms)));
          });
        },
};

}  // namespace reckon
