#include "tensor/aten.h"

#include <ATen/Parallel.h>
#include <ATen/ops/from_blob.h>

namespace reckon {

at::Tensor as_aten(const Value& value) {
  // Parallel work belongs to our own pool. OpenMP keeps this setting per thread.
  [[maybe_unused]] thread_local const bool single_threaded = (at::set_num_threads(1), true);

  const at::ScalarType type = visit_type(value.dtype(), []<class T>(T) { return c10::CppTypeToScalarType<T>::value; });
  const std::span<const int64_t> dims = value.shape().dims();
  return at::from_blob(const_cast<std::byte*>(value.bytes().data()), {dims.data(), dims.size()}, type);
}

void copy_from_aten(const at::Tensor& result, Value& out) { as_aten(out).copy_(result); }

}  // namespace reckon
