// Finding the checkpoints of a model folder.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace reckon {

/// The name of an Estimator's checkpoints, without their step.
inline constexpr std::string_view kUsualStem = "model.ckpt";

/// FOLDER/model.ckpt-STEP.
std::string checkpoint_prefix(const std::string& folder, int64_t step);
/// Whether it is an Estimator's of step 0, which has learned nothing.
bool is_initial_checkpoint(const std::string& prefix);
/// "model.ckpt" for "model.ckpt-100".
std::string_view stem_of(std::string_view name);

/// An empty file stands there while a checkpoint enters or leaves the list. If it is found later, and the checkpoint is
/// not listed, that is a killed save's, and not one that somebody wants kept.
std::string pending_path(const std::string& prefix);

/// Whether it has an index, which is written last and deleted first.
bool checkpoint_exists(const std::string& prefix);
/// The paths of its files: the index, if it has one, and then the others.
std::vector<std::string> checkpoint_files(const std::string& prefix);

struct FolderListing {
  std::vector<std::string> prefixes;  ///< Oldest first, so the last is the one to resume from.
  /// The folder's list was missing or of no use, so these are all that it holds, those kept for good too.
  bool is_from_scan = false;
  std::string loss;  ///< If there was a newer one than these, a sentence that says so.
};

/// Those that the folder's list names and that exist. If the list is damaged, or its newest is gone, it warns and gives
/// what there is. It throws only if nothing is left then.
FolderListing survey_folder(const std::string& folder);
inline std::vector<std::string> list_checkpoints(const std::string& folder) { return survey_folder(folder).prefixes; }

/// A folder's list, after the older checkpoints of the same name that it leaves out, such as those kept for good.
std::vector<std::string> with_older_unlisted(const std::vector<std::string>& prefixes);

/// `checkpoint` is a prefix, one of its files, or a folder for its newest one. Returns the prefix, or throws NotFound.
std::string find_checkpoint(const std::string& checkpoint);

/// Whether the initial weights can stand in for a trained checkpoint that is lost.
enum class ReadFor { kUse, kTraining };

/// Calls `read` with that prefix, and returns it. Of a folder, another is read instead if a trainer deletes this one
/// meanwhile or, with a warning, if it turns out to be damaged.
std::string read_checkpoint(const std::string& checkpoint, FunctionRef<void(const std::string& prefix)> read,
                            ReadFor purpose = ReadFor::kUse);

}  // namespace reckon
