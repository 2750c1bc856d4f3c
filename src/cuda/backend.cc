// The only code that needs CUDA's headers: streams, pinned memory, the allocator's limit and NCCL.
#include "device/backend.h"

#include <ATen/Context.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/csrc/cuda/nccl.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace reckon {
namespace {

// ATen keeps pinned memory for reuse, so a large table, which is copied once, goes without.
constexpr size_t kMostPinnedBytes = size_t{128} << 20;
constexpr int64_t kPiecesOfShare = 16;

// Kernels and NCCL run in order on each GPU's default stream. Uploads have a stream of their own, so that a step's
// input arrives while the step before it is still being computed.
class CudaBackend : public Backend {
 public:
  CudaBackend() {
    if (count_ == 0) return;
    at::globalContext().lazyInitDevice(at::kCUDA);
    at::globalContext().setAllowTF32CuDNN(false);  // Convolutions would otherwise keep 10 bits of each float32.
  }

  [[nodiscard]] int count() const override { return count_; }

  [[nodiscard]] at::Device aten_device(int index) const override {
    return {at::kCUDA, static_cast<c10::DeviceIndex>(index)};
  }

  // What is freed stays with the allocator. It is claimed in pieces, which the allocator can trade for other sizes.
  void limit_memory(int index, const GPUOptions& options) override {
    const at::Device device = aten_device(index);
    const c10::cuda::CUDAGuard current(device);
    c10::cuda::CUDACachingAllocator::setMemoryFraction(options.per_process_gpu_memory_fraction, device.index());
    if (options.allow_growth) return;
    size_t free = 0, total = 0;
    C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
    const double share =
        std::min(options.per_process_gpu_memory_fraction * static_cast<double>(total), static_cast<double>(free));
    std::vector<at::Tensor> pieces(kPiecesOfShare - 1);
    for (at::Tensor& piece : pieces) {
      piece = at::empty({static_cast<int64_t>(share) / kPiecesOfShare}, at::dtype(at::kByte).device(device));
    }
  }

  at::Tensor upload(const at::Tensor& host, int index) override {
    const at::Device device = aten_device(index);
    if (host.numel() == 0 || host.nbytes() > kMostPinnedBytes) return host.to(device);
    const at::Tensor pinned = at::empty(host.sizes(), host.options().pinned_memory(true)).copy_(host);
    const c10::cuda::CUDAStream computing = c10::cuda::getCurrentCUDAStream(device.index());
    const c10::cuda::CUDAStream copying = upload_stream(device.index());
    const c10::cuda::CUDAStreamGuard current(copying);
    at::Tensor copy = at::empty(host.sizes(), host.options().device(device)).copy_(pinned, /*non_blocking=*/true);
    at::cuda::CUDAEvent arrival;
    arrival.record(copying);
    arrival.block(computing);
    copy.record_stream(computing);  // Or the next upload could take its memory while a kernel still reads it.
    return copy;
  }

  void download(const at::Tensor& tensor, const at::Tensor& host) override { host.copy_(tensor); }

  std::vector<at::Tensor> broadcast(const at::Tensor& tensor, std::span<const int> indices) override {
    std::vector<at::Tensor> all{tensor};
    for (const int index : indices) {
      all.push_back(at::empty(tensor.sizes(), tensor.options().device(aten_device(index))));
    }
    if (indices.size() == 1) {
      all[1].copy_(tensor, /*non_blocking=*/true);
    } else if (tensor.numel() > 0) {
      const std::lock_guard lock(mutex_);
      torch::cuda::nccl::broadcast(all);
    }
    all.erase(all.begin());
    return all;
  }

  at::Tensor reduce(const std::vector<at::Tensor>& terms) override {
    at::Tensor sum = at::empty(terms[0].sizes(), terms[0].options());
    const std::lock_guard lock(mutex_);
    if (sum.numel() > 0) torch::cuda::nccl::reduce(terms, sum);
    return sum;
  }

 private:
  // ATen lends its streams in turn, and keeps memory for each apart. So one is taken and kept.
  c10::cuda::CUDAStream upload_stream(c10::DeviceIndex index) {
    const std::lock_guard lock(mutex_);
    if (!upload_streams_.contains(index)) {
      upload_streams_.emplace(index, c10::cuda::getStreamFromPool(/*isHighPriority=*/false, index));
    }
    return upload_streams_.at(index);
  }

  int count_ = c10::cuda::device_count();
  std::mutex mutex_;  // Guards the streams, and NCCL's communicators.
  std::map<c10::DeviceIndex, c10::cuda::CUDAStream> upload_streams_;
};

}  // namespace
}  // namespace reckon

// Never destroyed, since CUDA may be gone by the time of the static destructors.
reckon::Backend* reckon_cuda_backend() { return new reckon::CudaBackend(); }
