// How a device kernel is written. Each is a line in its family's list, in kernels/:
//
//   {"Exp", "d", [](DeviceCall& call) { return call[0].exp(); }}
//
// Before it runs, the op's own `infer` has checked the inputs' real shapes. If an input has no elements, the CPU's
// kernel runs instead, unless the op touches a variable.
#pragma once

#include <vector>

#include "device/array.h"
#include "graph/op.h"

namespace reckon {

/// A device kernel's view of its node in one run.
class DeviceCall {
 public:
  /// `checked` is the node as the CPU would have it, with this run's shapes.
  DeviceCall(KernelArgs& args, const Node& checked) : args_(args), node_(checked), device_(*args.node().device) {}

  [[nodiscard]] const KernelArgs& args() const { return args_; }
  [[nodiscard]] const Node& node() const { return node_; }
  [[nodiscard]] const Attrs& attrs() const { return node_.attrs; }
  [[nodiscard]] size_t size() const { return args_.num_inputs(); }

  /// An input, by what the kernel needs of it.
  [[nodiscard]] at::Tensor operator[](size_t i) const { return tensor_on(device_, args_.input(i)); }
  [[nodiscard]] const Value& host(size_t i) const { return args_.input(i); }
  [[nodiscard]] const Shape& shape(size_t i) const { return args_.input(i).shape(); }
  /// Throws InvalidArgument unless all are in [0, limit).
  [[nodiscard]] at::Tensor indices(size_t i, int64_t limit) const;

  /// The variable that is resource `i`. It moves to the device, and stays until the host asks for it.
  [[nodiscard]] const Value& variable(size_t i) const;
  [[nodiscard]] at::Tensor readable(size_t i) const { return tensor_on(device_, variable(i)); }
  [[nodiscard]] at::Tensor writable(size_t i) const;
  void assign(size_t i, const at::Tensor& value) const;

  [[nodiscard]] at::Tensor upload(const Value& value) const { return tensor_on(device_, copy_to(device_, value)); }
  /// For a new tensor on the device.
  [[nodiscard]] at::TensorOptions options(DType dtype) const;
  [[nodiscard]] const Shape& result_shape(size_t i = 0) const { return node_.types[i].shape; }

  /// Sets a result, converting it to the dtype and shape that `infer` gave. A kernel may return the first one instead.
  void set(size_t i, const at::Tensor& result);
  void set(size_t i, const Value& result) { args_.forward(i, result); }
  /// Sets all results by way of the CPU's kernel, for a case that the device's leaves out.
  void run_on_host();

 private:
  KernelArgs& args_;
  const Node& node_;
  Device device_;
};

struct DeviceKernel {
  enum Trait : uint8_t { kPlain, kHeavy, kFloatsOnly };

  std::string_view op;
  std::string_view needs;  ///< As in Abilities.
  /// Null for an op whose CPU kernel will do, since it leaves the elements of some inputs alone.
  at::Tensor (*run)(DeviceCall&) = nullptr;
  Trait trait = kPlain;
};

using DeviceKernels = std::vector<DeviceKernel>;

DeviceKernels array_kernels();
DeviceKernels elementwise_kernels();
DeviceKernels image_kernels();
DeviceKernels product_kernels();
DeviceKernels reduction_kernels();
DeviceKernels row_kernels();
DeviceKernels variable_kernels();

/// Those of all families.
const DeviceKernels& device_kernels();

}  // namespace reckon
