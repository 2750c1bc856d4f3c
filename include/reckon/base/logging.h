#pragma once

#include <functional>
#include <string_view>

namespace reckon {

enum class Severity {
  kInfo,    ///< Routine progress, such as a saved checkpoint.
  kNotice,  ///< Something that Reckon decided for the user, such as skipping a title line.
  kWarning,
  kError,  ///< Reckon throws its errors, so as a verbosity this silences it.
};

using LogSink = std::function<void(Severity, std::string_view message)>;

/// Sends messages to `sink`, one at a time, from any thread, and returns the sink that it replaces.
/// The first sink writes to standard error.
LogSink set_log_sink(LogSink sink);

/// Sets the least severity that the first sink writes, and returns the last setting. It starts at kNotice.
Severity set_verbosity(Severity least);

void log_message(Severity severity, std::string_view message);

}  // namespace reckon
