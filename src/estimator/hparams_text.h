// How hyperparameters are spelled.
#pragma once

#include <string>

#include "reckon/estimator/hparams.h"

namespace reckon {

/// The shortest text that reads back as the same number and not as an integer.
std::string real_text(double number);

/// "an integer", "a list of strings".
std::string describe_type(const HParam& value);

}  // namespace reckon
