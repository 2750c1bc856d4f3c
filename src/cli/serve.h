#pragma once

#include "serve/server.h"

namespace reckon::cli {

/// Runs until a signal stops it, and returns the exit code.
int run_serve(const serve::Options& options);

}  // namespace reckon::cli
