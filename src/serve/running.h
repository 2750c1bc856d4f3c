// Runs a model on a request's inputs. What the model refuses is thrown as InvalidArgument, in words for the client.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "serve/inputs.h"

namespace reckon::serve {

Values run_columns(const LoadedExport& model, const NamedSignature& signature, const Values& inputs);

/// `read` makes the inputs of any part of `rows`. An error names the row, as a `unit`.
Values run_rows(const LoadedExport& model, const NamedSignature& signature, Rows rows, std::string_view unit,
                FunctionRef<Values(Rows)> read);

}  // namespace reckon::serve
