// The files of an export, and the numbered exports of a base folder. docs/formats/export.md describes both.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/function_ref.h"

namespace reckon {

inline constexpr const char* kTfGraphFile = "saved_model.pb";
inline constexpr const char* kVariablesPrefix = "variables/variables";
inline constexpr const char* kAssetsFolder = "assets";
inline constexpr const char* kExtraFolder = "assets.extra";
inline constexpr const char* kOwnGraphFile = "assets.extra/reckon.graph";

/// Whether the folder holds a SavedModel, whoever wrote it, or what is left of one.
bool is_export(const std::string& folder);

struct ExportVersion {
  int64_t number;
  std::string path;
};
/// The folders in `base` whose names are numbers, lowest first. None if `base` does not exist.
std::vector<ExportVersion> list_versions(const std::string& base);

/// `path` if it is an export, or else its highest version. Throws NotFound.
std::string find_export(const std::string& path);

/// Has `fill` write into a temporary folder, which then becomes the next version, whose path is returned: the time in
/// seconds, or one more than the highest version if that is later. If `fill` throws, nothing is left.
std::string add_version(const std::string& base, FunctionRef<void(const std::string& folder)> fill);
/// The same for a folder of this very name, which must be empty or absent.
void create_export(const std::string& path, FunctionRef<void(const std::string& folder)> fill);

/// Renames it first, so that no reader finds a part of it.
void remove_version(const ExportVersion& version);
/// Removes the temporary folders that killed processes left in `base`, as each new export there does.
void remove_abandoned_drafts(const std::string& base);

}  // namespace reckon
