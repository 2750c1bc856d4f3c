// TF Serving's three ways to call a model, from the body of a request to that of its reply. Each throws InvalidArgument
// for a bad request.
#pragma once

#include <string>

#include "saved_model/loaded_export.h"

namespace reckon::serve {

std::string predict(const LoadedExport& model, std::string body);
std::string classify(const LoadedExport& model, std::string body);
std::string regress(const LoadedExport& model, std::string body);

}  // namespace reckon::serve
