#pragma once

#include <string>

namespace reckon {

/// TF's `as_text`: writes an export's saved_model.pb again as saved_model.pbtxt, beside it. Throws NotFound or
/// DataLoss.
void write_text_graph(const std::string& export_dir);

}  // namespace reckon
