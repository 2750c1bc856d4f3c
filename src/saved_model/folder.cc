#include "saved_model/folder.h"

#include "base/files.h"

namespace reckon {

bool is_export(const std::string& folder) {
  for (const char* name : {kTfGraphFile, "saved_model.pbtxt", kOwnGraphFile, "variables/variables.index"}) {
    if (path_exists(join_path(folder, name))) return true;
  }
  return false;
}

}  // namespace reckon
