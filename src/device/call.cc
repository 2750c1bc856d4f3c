#include "device/call.h"

#include <ATen/ops/stack.h>

#include "ops/checks.h"
#include "ops/variable_resource.h"

namespace reckon {

at::Tensor DeviceCall::indices(size_t i, int64_t limit) const {
  const Value& ids = args_.input(i);
  if (ids.device_array() == nullptr) {
    checked_ids(node_, ids, limit);
    return upload(ids);
  }
  at::Tensor tensor = (*this)[i];
  // A check waits for the device, and the places that pooling found need none.
  if (ids.size() > 0 && args_.node().inputs[i].node()->op->name != "MaxPool") {
    const Value extremes = device_value(device_, DType::kInt64, at::stack({tensor.min(), tensor.max()}));
    checked_ids(node_, copy_to(Device(), extremes), limit);
  }
  return tensor;
}

const Value& DeviceCall::variable(size_t i) const {
  Value& value = args_.resource<VariableState>(i).value;
  if (!value.has_value()) refuse_uninitialized(node_.resources[i]->name());
  if (device_of(value) != device_) value = copy_to(device_, value);
  return value;
}

at::Tensor DeviceCall::writable(size_t i) const {
  if (has_other_users(variable(i))) assign(i, readable(i));
  return readable(i);
}

void DeviceCall::assign(size_t i, const at::Tensor& value) const {
  args_.resource<VariableState>(i).value = device_value(device_, variable_of(node_, i).type().dtype, value.clone());
}

at::TensorOptions DeviceCall::options(DType dtype) const {
  return at::dtype(aten_type(dtype)).device(backend_of(device_).aten_device(device_.index));
}

void DeviceCall::set(size_t i, const at::Tensor& result) {
  const auto& [dtype, shape] = node_.types[i];
  at::Tensor tensor = result.scalar_type() == aten_type(dtype) ? result : result.to(aten_type(dtype));
  tensor = tensor.contiguous();
  if (shape.is_fully_defined() && tensor.sizes() != sizes_of(shape)) tensor = tensor.view(sizes_of(shape));
  set(i, device_value(device_, dtype, std::move(tensor)));
}

void DeviceCall::run_on_host() {
  Values inputs(size());
  std::vector<const Value*> places(size());
  for (size_t i = 0; i < size(); ++i) places[i] = &(inputs[i] = copy_to(Device(), args_.input(i)));
  KernelArgs on_host(node_, std::move(places), {}, args_.seed());
  node_.op->kernel(on_host);
  for (size_t i = 0; i < node_.types.size(); ++i) set(i, copy_to(device_, on_host.outputs()[i].value));
}

}  // namespace reckon
