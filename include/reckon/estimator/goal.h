#pragma once

namespace reckon {

/// Which way a metric should go. Where it may be left unset, the metric's name decides: losses and errors fall, and
/// accuracy, AUC, precision, recall and the like rise. For any other name it must be set.
enum class Goal { kMin, kMax };

}  // namespace reckon
