#pragma once

#include <string_view>

#include "reckon/base/logging.h"

namespace reckon {

/// Sends messages to `receiver` in place of the sink, or with null to the sink again. Unlike a sink, it is called on
/// several threads at once and with no lock held, so it may wait for a lock of its own, such as an interpreter's.
void divert_log(void (*receiver)(Severity, std::string_view message));

}  // namespace reckon
