#include "estimator/choose_strategy.h"

namespace reckon {

std::shared_ptr<const Strategy> choose_strategy(const RunConfig& config) {
  return config.train_distribute ? config.train_distribute : std::make_shared<Strategy>();
}

}  // namespace reckon
