// Where a command's files may go.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reckon::cli {

bool same_file(const std::string& a, const std::string& b);

/// It may be a file that the shell has opened, which must be written to and not replaced.
bool is_standard_output(const std::string& path);

/// Throws InvalidArgument if `path`, the value of `option`, is among the files that match `inputs`.
void refuse_to_overwrite(std::string_view option, const std::string& path, const std::vector<std::string>& inputs);

}  // namespace reckon::cli
