#include "kernels/harness.h"

#include <hwy/targets.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <new>

namespace reckon::kernels {
namespace {

constexpr uint32_t kGapBits = 0x7FC0'BEEF;  // A NaN.

}  // namespace

void on_every_target(FunctionRef<void()> body) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

FencedMatrix::FencedMatrix(Draws& draws, int64_t height, int64_t width, int64_t gap, float low, float high)
    : Matrix{nullptr, height, width, width + gap} {
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t bytes = rows == 0 ? 0 : (rows * stride - gap) * sizeof(float);
  const size_t usable = (bytes / page + 1) * page;
  mapping_bytes_ = usable + 2 * page;
  mapping_ = static_cast<std::byte*>(mmap(nullptr, mapping_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mapping_ == MAP_FAILED || mprotect(mapping_ + page, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  data = reinterpret_cast<float*>(mapping_ + page + (draws.coin() ? usable - bytes : 0));

  for (int64_t i = 0; i < rows; ++i) {
    std::generate_n(row(i), cols, [&] { return draws.between(low, high); });
    if (i + 1 < rows) std::fill_n(row(i) + cols, gap, std::bit_cast<float>(kGapBits));
  }
}

FencedMatrix::~FencedMatrix() {
  const auto is_intact = [](float x) { return std::bit_cast<uint32_t>(x) == kGapBits; };
  for (int64_t i = 0; i + 1 < rows; ++i) {
    EXPECT_TRUE(std::all_of(row(i) + cols, row(i + 1), is_intact)) << "the gap after row " << i << " was written";
  }
  munmap(mapping_, mapping_bytes_);
}

std::vector<double> elements(ConstMatrix matrix) {
  std::vector<double> all;
  for (int64_t i = 0; i < matrix.rows; ++i) all.insert(all.end(), matrix.row(i), matrix.row(i) + matrix.cols);
  return all;
}

testing::AssertionResult is_near(ConstMatrix actual, const std::vector<double>& expected, double tolerance) {
  for (int64_t i = 0; i < actual.rows; ++i) {
    for (int64_t j = 0; j < actual.cols; ++j) {
      const double got = actual.row(i)[j];
      const double wanted = expected.at(i * actual.cols + j);
      if (std::abs(got - wanted) <= tolerance * std::max(std::abs(wanted), 1.0)) continue;
      return testing::AssertionFailure() << "[" << i << ", " << j << "] is " << got << ", not " << wanted;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace reckon::kernels
