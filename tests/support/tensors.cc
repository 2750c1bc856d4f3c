#include "support/tensors.h"

#include "base/random.h"

namespace reckon {

Tensor seeded(const Shape& shape, uint64_t seed, DType dtype, double low, double high) {
  std::vector<double> numbers(shape.num_elements());
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = low + (high - low) * RandomStream(seed).uniform(i);
  return dtype == DType::kFloat64 ? constant(numbers, shape)
                                  : constant(std::vector<float>(numbers.begin(), numbers.end()), shape);
}

}  // namespace reckon
