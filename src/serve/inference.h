// TF Serving's three ways to call a model, from the body of a request to that of its reply. Each throws InvalidArgument
// for a bad request.
#pragma once

#include <string>

#include "serve/served_version.h"

namespace reckon::serve {

std::string predict(const ServedVersion& version, std::string body);
std::string classify(const ServedVersion& version, std::string body);
std::string regress(const ServedVersion& version, std::string body);

}  // namespace reckon::serve
