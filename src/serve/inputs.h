// From the JSON of a request to the values of a signature's inputs. All of these throw InvalidArgument, naming the
// field and the row.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "serve/json.h"
#include "serve/served_version.h"
#include "tensor/value.h"

namespace reckon::serve {

inline constexpr int64_t kMostRows = 100'000;

/// The two inputs that a ragged one is fed as. A request may give a list for each row under the bare name instead.
inline constexpr std::string_view kValuesSuffix = ".values";
inline constexpr std::string_view kSplitsSuffix = ".row_splits";

using NamedSignature = SignatureDefs::value_type;
using Rows = std::span<const Json* const>;

/// The items of the member of a request that lists its rows, of which there must be from 1 to kMostRows.
std::vector<const Json*> rows_of(const Json& member);

/// These two give the inputs in the order of the signature's map.
Values read_instances(const ServedVersion& version, const NamedSignature& signature, Rows instances);
Values read_columns(const ServedVersion& version, const NamedSignature& signature, const Json& inputs);

/// A vector of serialized Examples, each with the features of `context` (which may be null) that it lacks. A whole
/// number becomes a float, and the reverse, where the signature says so.
Value read_examples(const ServedVersion& version, const NamedSignature& signature, Rows examples, const Json* context);

}  // namespace reckon::serve
