// TF's status codes, by which TF Serving reports what went wrong.
#pragma once

#include <exception>
#include <new>
#include <string_view>

#include "reckon/base/errors.h"

namespace reckon::serve {

struct Status {
  std::string_view name;
  int http_code;
};

inline constexpr Status kOk{"OK", 200};

inline Status status_of(const std::exception& error) {
  if (dynamic_cast<const InvalidArgument*>(&error)) return {"INVALID_ARGUMENT", 400};
  if (dynamic_cast<const FailedPrecondition*>(&error)) return {"FAILED_PRECONDITION", 400};
  if (dynamic_cast<const OutOfRange*>(&error)) return {"OUT_OF_RANGE", 400};
  if (dynamic_cast<const NotFound*>(&error)) return {"NOT_FOUND", 404};
  if (dynamic_cast<const ResourceExhausted*>(&error) || dynamic_cast<const std::bad_alloc*>(&error)) {
    return {"RESOURCE_EXHAUSTED", 429};
  }
  if (dynamic_cast<const Unimplemented*>(&error)) return {"UNIMPLEMENTED", 501};
  if (dynamic_cast<const DataLoss*>(&error)) return {"DATA_LOSS", 500};
  return {"UNKNOWN", 500};
}

}  // namespace reckon::serve
