// From the values of a signature's outputs, in the order of its map, to the JSON of a reply. All of these throw
// InvalidArgument for outputs that do not have the shapes that the form needs.
#pragma once

#include <string>

#include "reckon/saved_model/signature.h"
#include "tensor/value.h"

namespace reckon::serve {

/// {"predictions": [ROW, ...]}, where a row is an object if there are several outputs.
std::string write_predictions(const SignatureDef& signature, const Values& outputs);
/// {"outputs": ...}, likewise.
std::string write_columns(const SignatureDef& signature, const Values& outputs);
/// {"results": [[[CLASS, SCORE], ...], ...]}
std::string write_classifications(const SignatureDef& signature, const Values& outputs, int64_t rows);
/// {"results": [VALUE, ...]}
std::string write_regressions(const Values& outputs, int64_t rows);

}  // namespace reckon::serve
