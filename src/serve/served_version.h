#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "saved_model/folder.h"
#include "saved_model/loaded_export.h"

namespace reckon::serve {

/// All that requests need of one export. Its files are not read again.
struct ServedVersion {
  explicit ServedVersion(const ExportVersion& version);

  int64_t number;
  LoadedExport model;
  std::map<std::string, char, std::less<>> separators;  ///< A job's `data.lists`.
  std::set<std::string, std::less<>> booleans;          ///< Its inputs of text that are booleans by `data.types`.
};

}  // namespace reckon::serve
