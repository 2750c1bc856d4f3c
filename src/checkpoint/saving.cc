#include "checkpoint/saving.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <set>
#include <tuple>
#include <utility>

#include "base/files.h"
#include "base/messages.h"
#include "base/open_files.h"
#include "checkpoint/background_save.h"
#include "checkpoint/damage.h"
#include "checkpoint/folder.h"
#include "checkpoint/held.h"
#include "formats/checkpoint_list.h"
#include "reckon/checkpoint/tensor_files.h"

namespace reckon {
namespace {

std::optional<CheckpointList> readable_list(const std::string& folder) {
  try {
    return read_checkpoint_list(folder);
  } catch (const DataLoss&) {
    return std::nullopt;
  }
}

// Without a list, every checkpoint counts.
bool is_listed(const std::string& folder, const std::string& name) {
  const std::optional<CheckpointList> list = readable_list(folder);
  const auto is_it = [&](const std::string& listed) { return base_name(listed) == name; };
  return !list || is_it(list->latest) || std::ranges::any_of(list->all, is_it);
}

// What a save leaves if it is cut short. Data without an index or a mark is somebody's, and may be half of a copy.
void remove_leftovers(const std::string& folder, std::string_view stem) {
  for (std::string_view file : list_folder(folder)) {
    const std::string path = join_path(folder, file);
    const bool is_partial = file.ends_with(AtomicFile::kPartialSuffix);
    if (is_partial) file.remove_suffix(AtomicFile::kPartialSuffix.size());
    const std::string name(file.substr(0, file.rfind('.'))), prefix = join_path(folder, name);
    const std::string_view ending = file.substr(name.size());
    if (stem_of(name) != stem) continue;
    const bool is_mark = file == pending_path(name);
    if (is_mark && (!checkpoint_exists(prefix) || !is_listed(folder, name))) remove_checkpoint(prefix);
    const bool is_part = ending.starts_with(".data-") || ending == ".index" || file == training_state_path(name);
    if (is_mark || (is_part && is_partial)) remove_file(path);
  }
}

// The folder's own checkpoints. Of those that a scan has found, the older ones may have been kept for good.
CheckpointList list_to_go_on_with(const std::string& folder, const FolderListing& listing, int64_t keep) {
  CheckpointList list{.last_preserved = readable_list(folder).value_or(CheckpointList()).last_preserved};
  for (const std::string& prefix : listing.prefixes) {
    if (prefix == join_path(folder, base_name(prefix))) list.all.push_back(base_name(prefix));
  }
  if (listing.is_from_scan && keep > 0 && std::ssize(list.all) > keep) {
    list.all.erase(list.all.begin(), list.all.end() - keep);
  }
  if (!list.all.empty()) list.latest = list.all.back();
  return list;
}

// A list that names nothing that exists stands in the way of readers, but not of a save.
FolderListing checkpoints_before_save(const std::string& folder) {
  try {
    return survey_folder(folder);
  } catch (const NotFound&) {
    return {};
  } catch (const Unimplemented&) {
    return {};
  }
}

double time_written(const std::string& prefix) {
  struct stat status{};
  return stat((prefix + ".index").c_str(), &status) == 0 ? static_cast<double>(status.st_mtime) : 0;
}

// Takes the oldest checkpoints with the newest one's stem off the list, and returns those of them to delete.
std::vector<std::string> rotate(const std::string& folder, CheckpointList& list, const SaveSettings& settings) {
  const auto is_kin = [&](const std::string& name) { return stem_of(name) == stem_of(list.latest); };
  if (settings.keep_every_n_hours && !list.last_preserved) {
    list.last_preserved = static_cast<double>(std::time(nullptr));
  }
  std::vector<std::string> unwanted;
  while (settings.keep > 0 && std::ranges::count_if(list.all, is_kin) > settings.keep) {
    const auto oldest = std::ranges::find_if(list.all, is_kin);
    std::string prefix = join_path(folder, *oldest);
    list.all.erase(oldest);
    const double written = time_written(prefix);
    if (settings.keep_every_n_hours && written >= *list.last_preserved + *settings.keep_every_n_hours * 3600) {
      list.last_preserved = written;
    } else {
      unwanted.push_back(std::move(prefix));
    }
  }
  return unwanted;
}

// For a handler of the error that ended the save of `prefix`.
[[noreturn]] void undo_save(const std::string& prefix, const IoError& error) {
  const std::string folder = parent_folder(prefix);
  std::vector<std::string> left;
  try {
    remove_leftovers(folder, stem_of(base_name(prefix)));
    const std::optional<CheckpointList> list = readable_list(folder);
    if (list) left.push_back(join_path(folder, list->latest));
  } catch (const Error&) {
    throw error;  // The next trainer will remove them.
  }
  if (left.empty() || !checkpoint_exists(left.back())) throw error;
  fail<IoError>("{} No partial checkpoint is left, and the newest whole one is {}.", error.what(), left.back());
}

}  // namespace

Partitions split_slots(const std::string& prefix, const std::vector<std::string>& names) {
  const auto bundle = open_checkpoint(prefix);
  Partitions partitions;
  for (const std::string& name : names) {
    if (!bundle->entries().contains(name)) continue;
    std::vector<NamedSlice> slices = bundle->slices_of(name);
    if (!slices.empty() && slices.front().name != slices.back().name) partitions[name] = std::move(slices);
  }
  return partitions;
}

std::function<void()> begin_checkpoint(const std::string& prefix, const std::map<std::string, Value>& tensors,
                                       const SaveSettings& settings) {
  const std::string folder = parent_folder(prefix), name = base_name(prefix);
  make_folder(folder);
  await_saves(folder);
  remove_leftovers(folder, stem_of(name));
  CheckpointList list = list_to_go_on_with(folder, checkpoints_before_save(folder), settings.keep);
  std::erase(list.all, name);
  list.all.push_back(list.latest = name);
  const std::vector<std::string> unwanted = rotate(folder, list, settings);

  std::function<void()> finish_bundle;
  try {
    finish_bundle = begin_bundle(prefix, tensors, settings.partitions);
  } catch (const IoError& error) {
    undo_save(prefix, error);
  }
  return [=, state = settings.state, finish_bundle = std::move(finish_bundle)] {
    try {
      std::vector<std::string> pending = unwanted;
      if (!checkpoint_exists(prefix)) pending.push_back(prefix);
      for (const std::string& each : pending) std::ignore = LogFile().create(pending_path(each));
      state ? write_training_state(prefix, *state) : remove_file(training_state_path(prefix));
      finish_bundle();
      write_checkpoint_list(folder, list);
      for (const std::string& old : unwanted) remove_checkpoint(old);
      for (const std::string& each : pending) remove_file(pending_path(each));
    } catch (const IoError& error) {
      undo_save(prefix, error);
    }
  };
}

void save_checkpoint(const std::string& prefix, const std::map<std::string, Value>& tensors,
                     const SaveSettings& settings) {
  begin_checkpoint(prefix, tensors, settings)();
}

void repair_folder(const std::string& folder, int64_t keep) {
  if (access(folder.c_str(), W_OK) != 0) return;
  const std::string list_path = checkpoint_list_path(folder);
  const std::optional<CheckpointList> found = readable_list(folder);
  const std::string latest = found ? base_name(found->latest) : "";
  for (const std::string_view stem : std::set{kUsualStem, found ? stem_of(latest) : kUsualStem}) {
    remove_leftovers(folder, stem);
  }
  remove_file(list_path + std::string(AtomicFile::kPartialSuffix));

  FolderListing listing = survey_folder(folder);
  std::vector<Damage> damaged = find_unfit_to_resume(listing.prefixes);
  if (damaged.size() == listing.prefixes.size()) {
    listing = {with_older_unlisted(listing.prefixes), /*is_from_scan=*/true};
    damaged = find_unfit_to_resume(listing.prefixes);
  }
  listing.prefixes.resize(listing.prefixes.size() - damaged.size());
  if (listing.prefixes.empty()) {
    if (damaged.empty()) return;
    fail<DataLoss>("{} {} has no checkpoint that is whole. Copy one there again, or use a new model folder.",
                   damaged.front().fault, folder);
  }
  for (const auto& [prefix, damage] : damaged) {
    if (prefix != join_path(folder, base_name(prefix))) fail<DataLoss>("{} Copy it again.", damage);
    warn("{} That checkpoint is now in {}, and training goes on from {}.", damage, set_aside(prefix),
         listing.prefixes.back());
  }
  if (const std::string named = join_path(folder, latest);
      found && !checkpoint_exists(named) && !checkpoint_files(named).empty()) {
    set_aside(named);
  }
  const CheckpointList list = list_to_go_on_with(folder, listing, keep);
  const bool is_own = join_path(folder, list.latest) == listing.prefixes.back();
  if (is_own && list.latest != latest) write_checkpoint_list(folder, list);
}

// The index goes first, so that what is left of a half-deleted checkpoint is never taken for one.
void remove_checkpoint(const std::string& prefix) {
  for (const std::string& path : checkpoint_files(prefix)) remove_file(path);
}

void remove_checkpoints(const std::string& folder) {
  const std::vector<std::string> prefixes = list_checkpoints(folder);
  remove_file(checkpoint_list_path(folder));
  for (const std::string& prefix : prefixes) remove_checkpoint(join_path(folder, base_name(prefix)));
}

}  // namespace reckon
