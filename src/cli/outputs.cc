#include "cli/outputs.h"

#include <filesystem>

#include "base/files.h"
#include "base/messages.h"

namespace reckon::cli {

bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a, b, ignored);
}

bool is_standard_output(const std::string& path) {
  return path.empty() || path == "-" || path == "/dev/stdout" || same_file(path, "/dev/stdout");
}

void refuse_to_overwrite(std::string_view option, const std::string& path, const std::vector<std::string>& inputs) {
  for (const std::string& pattern : inputs) {
    for (const std::string& input : glob_files(pattern)) {
      if (same_file(input, path)) fail("{} would overwrite the input {}. Choose another name.", option, input);
    }
  }
}

}  // namespace reckon::cli
