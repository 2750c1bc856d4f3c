// Turns Reckon's ops into TensorFlow's, for the half of an export that TensorFlow loads.
#pragma once

#include <map>
#include <string>

#include "ops/vocabulary.h"
#include "saved_model/signatures.h"

namespace reckon {

/// The vocabularies that lie in the export's assets folder, one term to a line, with their files' names there.
using Assets = std::map<const Vocabulary*, std::string>;

struct LoweredModel {
  std::string saved_model;  ///< The bytes of saved_model.pb.
  SignatureDefs signatures;
};

/// The signatures' inputs are placeholders, and their outputs depend on no other. Each op is one that
/// `is_exportable`. `variables` are all that the export's bundle holds, used or not.
LoweredModel lower_to_tf(const Signatures& signatures, const std::map<std::string, Value>& variables,
                         const Assets& assets);

}  // namespace reckon
