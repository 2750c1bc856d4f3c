#include "base/random.h"

#include <random>

namespace reckon {

uint64_t fresh_seed() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

}  // namespace reckon
