// Reckon's own half of an export: the graph that a Predictor runs. docs/formats/export.md describes its file.
#pragma once

#include <map>
#include <string>

#include "saved_model/lowering/lower.h"
#include "saved_model/signatures.h"

namespace reckon {

/// The file's first record is this and the format's version.
inline constexpr std::string_view kOwnGraphHeader = "reckon.graph ";
inline constexpr int kOwnGraphVersion = 1;

struct OwnGraph {
  Signatures signatures;
  SignatureDefs defs;
  std::map<std::string, Value> variables;
};

/// `files` are the contents of other files of the export, by their paths in it. Their checksums are stored.
void write_own_graph(const std::string& path, const OwnGraph& graph, const Assets& assets,
                     const std::map<std::string, std::string>& files);

/// Of what that file would say of these signatures.
uint64_t fingerprint_of(const Signatures& signatures);

/// Reads it with the variables and assets beside it, and checks the other files. Throws DataLoss, and Unimplemented
/// for what a later version wrote.
OwnGraph read_own_graph(const std::string& folder);

/// A variable that has its value without a session.
std::shared_ptr<Resource> stored_variable(const std::string& name, const Value& value);

}  // namespace reckon
