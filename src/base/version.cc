#include "reckon/base/version.h"

namespace reckon {

std::string_view version() { return RECKON_VERSION; }

}  // namespace reckon
