#pragma once

namespace reckon {

/// How the rows e of an example's ids, with weights w, become one row. An example without ids gives zeros.
enum class Combiner {
  kSum,    ///< Σ w·e
  kMean,   ///< Σ w·e / Σ w, without the ids whose weight is not positive
  kSqrtN,  ///< Σ w·e / √(Σ w²), likewise
};

}  // namespace reckon
