// Training that has come to NaN or infinity.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "data/read_ahead.h"
#include "reckon/ops/variable.h"

namespace reckon {

class Divergence : public NanLossDuringTraining {
 public:
  Divergence(std::string_view symptom, int64_t global_step);

  /// Throws a NanLossDuringTraining that also names what the inputs have delivered that is not finite.
  [[noreturn]] void explain(std::span<ReadAhead* const> inputs, bool has_other_trainers) const;

 private:
  std::string summary_;
  int64_t global_step_;
};

/// Throws Divergence if these values of the variables are not fit to be saved.
void refuse_diverged(const Variables& variables, const Values& values, int64_t global_step);

}  // namespace reckon
