// Serves the exports of a folder over HTTP, as docs/serving.md describes.
//
//   Listener ─► Connection ─► Protocol ─► Routes ─► predict, classify, regress ─► LoadedExport ◄─ Versions
//   (a thread    (deadlines)   (httplib,             (JSON to values and back)                    (watches the folder)
//    for each)                  sizes)
#pragma once

#include <string>

#include "base/function_ref.h"
#include "serve/http/limits.h"

namespace reckon::serve {

struct Options {
  std::string base;  ///< A folder of numbered exports, one export, or a model folder.
  std::string name;  ///< In the URLs.
  std::string host = "127.0.0.1";
  int port = 0;  ///< 0: any free one.
  Limits limits;
};

/// Calls `on_ready` with the model's URL and version once requests can be sent. When `should_stop`, which is asked many
/// times a second, it answers the requests in flight and returns. Throws if it can load no version, or cannot listen.
void run_server(const Options& options, FunctionRef<void(const std::string& url, int64_t version)> on_ready,
                FunctionRef<bool()> should_stop);

}  // namespace reckon::serve
