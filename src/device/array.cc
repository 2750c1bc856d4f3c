#include "device/array.h"

#include <ATen/ops/full.h>

#include <stdexcept>
#include <utility>

#include "base/messages.h"

namespace reckon {
namespace {

struct AtenArray : DeviceArray {
  AtenArray(const Device& home, at::Tensor elements) : device(home), tensor(std::move(elements)) {}

  void copy_to_host(Value& out) const override {
    Value same_shape = out;
    same_shape.reshape(shape_of(tensor));
    translating_errors(device, "Copying a result", [&] { backend_of(device).download(tensor, as_aten(same_shape)); });
  }

  Device device;
  at::Tensor tensor;
};

const AtenArray* array_of(const Value& value) { return static_cast<const AtenArray*>(value.device_array()); }

// One number goes as the argument of a kernel, which is quicker than any copy.
at::Tensor upload(const Device& device, const Value& value) {
  Backend& backend = backend_of(device);
  if (value.size() != 1) return backend.upload(as_aten(value), device.index);
  const at::Scalar number = visit_type(value.dtype(), [&]<class T>(T) { return at::Scalar(value.data<T>()[0]); });
  return at::full(sizes_of(value.shape()), number,
                  at::dtype(aten_type(value.dtype())).device(backend.aten_device(device.index)));
}

}  // namespace

Device device_of(const Value& value) { return array_of(value) ? array_of(value)->device : Device(); }

Value device_value(const Device& device, DType dtype, at::Tensor tensor) {
  const Shape shape = shape_of(tensor);
  return {dtype, shape, std::make_unique<AtenArray>(device, std::move(tensor))};
}

at::Tensor tensor_on(const Device& device, const Value& value) {
  if (device_of(value) != device) {
    throw std::logic_error(fmt::format("A kernel on {} was given a value on {}.", device, device_of(value)));
  }
  const at::Tensor& tensor = array_of(value)->tensor;
  return tensor.sizes() == sizes_of(value.shape()) ? tensor : tensor.view(sizes_of(value.shape()));
}

bool has_other_users(const Value& value) {
  const at::Tensor& tensor = array_of(value)->tensor;
  return value.is_shared() || tensor.use_count() > 1 || tensor.storage().use_count() > 1;
}

Value copy_to(const Device& device, const Value& value) {
  Value copy = value;
  if (device_of(value) == device) return copy;
  copy.move_to_host();
  if (device.is_cpu()) return copy;
  translating_errors(device, "Copying a tensor",
                     [&] { copy = device_value(device, value.dtype(), upload(device, copy)); });
  return copy;
}

void translating_errors(const Device& device, std::string_view what, FunctionRef<void()> work) {
  try {
    work();
  } catch (const c10::OutOfMemoryError&) {
    fail<ResourceExhausted>(
        "{} needs more memory than {} has left. Use a smaller batch, keep large tables on the CPU with a DeviceScope, "
        "or raise per_process_gpu_memory_fraction if it is set.",
        what, device);
  } catch (const c10::Error& error) {
    fail<FailedPrecondition>("{} failed on {}: {}", what, device, error.what_without_backtrace());
  }
}

}  // namespace reckon
