#pragma once

namespace reckon {

/// TF's ModeKeys.
enum class Mode { kTrain, kEval, kPredict };

}  // namespace reckon
