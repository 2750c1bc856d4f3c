#include "checkpoint/folder.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>
#include <utility>

#include "base/files.h"
#include "base/messages.h"
#include "base/open_files.h"
#include "checkpoint/background_save.h"
#include "checkpoint/damage.h"
#include "checkpoint/held.h"
#include "checkpoint/training_state.h"
#include "formats/checkpoint_list.h"
#include "formats/numbers.h"
#include "formats/sorted_table.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

constexpr std::string_view kIndex = ".index";

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

// A folder that was moved or copied may still list the paths that it had, on Windows too. Its own files come first.
std::string resolve(const std::string& folder, std::string listed) {
  if (!checkpoint_exists(join_path(folder, base_name(listed)))) std::ranges::replace(listed, '\\', '/');
  const std::string own = join_path(folder, base_name(listed));
  const std::string as_listed = listed.starts_with('/') ? listed : join_path(folder, listed);
  return !checkpoint_exists(own) && checkpoint_exists(as_listed) ? as_listed : own;
}

// Before TF 0.12 a checkpoint was one table, at the prefix itself or in shards such as PREFIX-00000-of-00001.
void refuse_old_format(const std::string& prefix) {
  const std::string name = base_name(prefix), stem = name.substr(0, name.find("-?"));
  for (const std::string& file : list_folder(parent_folder(prefix))) {
    const std::string path = join_path(parent_folder(prefix), file);
    if ((file != stem && !file.starts_with(stem + "-00000-of-")) || !std::filesystem::is_regular_file(path)) continue;
    std::string ending(kSortedTableMagic.size(), '\0');
    InputFile table(path);
    table.seek(std::max<int64_t>(file_size(path) - std::ssize(ending), 0));
    table.read(std::as_writable_bytes(std::span(ending)));
    if (ending != kSortedTableMagic) continue;
    fail<Unimplemented>(
        "{} is a checkpoint in TensorFlow's old V1 format, which Reckon does not read. Restore it in TensorFlow, and "
        "save it again with tf.compat.v1.train.Saver, which now writes V2.",
        path);
  }
}

std::optional<int64_t> step_of(std::string_view name) {
  const std::string_view stem = stem_of(name);
  return stem == name ? std::nullopt : parse_integer(name.substr(stem.size() + 1));
}

// Those with a step in their name, by that, of which there is a file with this ending.
std::vector<std::string> scan_for_bundles(const std::string& folder, std::string_view ending = kIndex) {
  std::set<std::pair<int64_t, std::string>> found;
  for (std::string_view name : list_folder(folder)) {
    if (!name.ends_with(ending)) continue;
    name.remove_suffix(ending.size());
    if (const std::optional<int64_t> step = step_of(name)) found.emplace(*step, join_path(folder, name));
  }
  const auto prefixes = std::views::values(found);
  return {prefixes.begin(), prefixes.end()};
}

std::vector<std::string> scan_for_kin(const std::string& prefix) {
  std::vector<std::string> kin = scan_for_bundles(parent_folder(prefix));
  std::erase_if(kin, [&](const std::string& other) { return stem_of(base_name(other)) != stem_of(base_name(prefix)); });
  return kin;
}

// Other bundles than an Estimator's may be anything, such as weights to warm-start from. They count only if there are
// none of those, and a list shows that somebody saved here.
FolderListing without_list(const std::string& folder, bool had_list) {
  const std::vector<std::string> all = scan_for_bundles(folder);
  std::vector<std::string> own = all;
  std::erase_if(own, [](const std::string& prefix) {
    return stem_of(base_name(prefix)) != kUsualStem && !path_exists(training_state_path(prefix));
  });
  return {own.empty() && had_list ? all : own, /*is_from_scan=*/true};
}

FolderListing listed_before(const std::string& latest, const CheckpointList& list, const std::string& folder) {
  FolderListing listing;
  for (const std::string& listed : list.all) {
    if (std::string prefix = resolve(folder, listed); prefix != latest && checkpoint_exists(prefix)) {
      listing.prefixes.push_back(std::move(prefix));
    }
  }
  return listing;
}

FolderListing without_newest(const std::string& gone, FolderListing rest, const std::string& folder) {
  refuse_old_format(gone);
  if (rest.prefixes.empty()) rest = {scan_for_kin(gone), /*is_from_scan=*/true};
  rest.loss = fmt::format("{} names {}, which is gone.", checkpoint_list_path(folder), gone);
  if (rest.prefixes.empty()) fail<NotFound>("{} Restore it, or train in a new model folder.", rest.loss);
  warn_of_fallback(rest.loss, rest.prefixes.back());
  return rest;
}

// With no list to name it, a newest checkpoint that has lost its index still shows by its state and its data.
FolderListing mind_lost_index(FolderListing found, const std::string& folder) {
  const std::vector<std::string> saved = scan_for_bundles(folder, training_state_path(""));
  if (saved.empty() || is_initial_checkpoint(saved.back())) return found;
  const std::string& last = saved.back();
  // In this order, since a trainer takes the mark away after it has written the index.
  if (path_exists(pending_path(last)) || checkpoint_exists(last) || checkpoint_files(last).size() < 2) return found;
  if (!found.prefixes.empty() && step_of(base_name(found.prefixes.back())) > step_of(base_name(last))) return found;
  found.loss = fmt::format("{}{} is gone.", last, kIndex);
  if (found.prefixes.empty()) fail<NotFound>("{} Restore it, or train in a new model folder.", found.loss);
  warn_of_fallback(found.loss, found.prefixes.back());
  return found;
}

void refuse_initial_weights(std::string_view loss, const std::string& prefix) {
  if (loss.empty() || !is_initial_checkpoint(prefix)) return;
  fail<DataLoss>("{} All that is left is {}, which has learned nothing. Restore the checkpoint, or train again.", loss,
                 prefix);
}

}  // namespace

std::string checkpoint_prefix(const std::string& folder, int64_t step) {
  return join_path(folder, fmt::format("{}-{}", kUsualStem, step));
}

bool is_initial_checkpoint(const std::string& prefix) { return base_name(prefix) == checkpoint_prefix("", 0); }

std::string pending_path(const std::string& prefix) { return prefix + ".pending"; }

std::string_view stem_of(std::string_view name) {
  const size_t dash = name.find_last_not_of("0123456789");
  return dash != std::string_view::npos && dash + 1 < name.size() && name[dash] == '-' ? name.substr(0, dash) : name;
}

bool checkpoint_exists(const std::string& prefix) { return path_exists(prefix + std::string(kIndex)); }

std::vector<std::string> checkpoint_files(const std::string& prefix) {
  const std::string name = base_name(prefix);
  std::vector<std::string> paths;
  if (checkpoint_exists(prefix)) paths.push_back(prefix + std::string(kIndex));
  for (const std::string& file : list_folder(parent_folder(prefix))) {
    if (file.starts_with(name + ".data-") || file == name + ".meta" || file == training_state_path(name)) {
      paths.push_back(prefix + file.substr(name.size()));
    }
  }
  return paths;
}

FolderListing survey_folder(const std::string& folder) {
  await_saves(folder);
  // A trainer may replace the list, and delete what it named, between the two looks.
  for (std::string gone;;) {
    std::optional<CheckpointList> list;
    try {
      list = read_checkpoint_list(folder);
    } catch (const DataLoss&) {
      FolderListing found = mind_lost_index(without_list(folder, /*had_list=*/true), folder);
      if (found.prefixes.empty()) throw;
      warn_of_fallback(checkpoint_list_path(folder) + " is cut short or damaged.", found.prefixes.back());
      return found;
    }
    if (!list) return mind_lost_index(without_list(folder, /*had_list=*/false), folder);
    const std::string latest = resolve(folder, list->latest);
    FolderListing listing = listed_before(latest, *list, folder);
    if (checkpoint_exists(latest)) {
      listing.prefixes.push_back(latest);
      return listing;
    }
    if (std::exchange(gone, latest) == latest) return without_newest(gone, std::move(listing), folder);
  }
}

std::vector<std::string> with_older_unlisted(const std::vector<std::string>& prefixes) {
  if (prefixes.empty()) return {};
  std::vector<std::string> all = scan_for_kin(prefixes.front());
  const auto oldest_listed = std::ranges::find(all, base_name(prefixes.front()), base_name);
  all.erase(oldest_listed == all.end() ? all.begin() : oldest_listed, all.end());
  std::erase_if(all, [&](const std::string& older) { return std::ranges::count(prefixes, older) > 0; });
  all.insert(all.end(), prefixes.begin(), prefixes.end());
  return all;
}

std::optional<std::string> latest_checkpoint(const std::string& model_dir) {
  const std::vector<std::string> prefixes = list_checkpoints(model_dir);
  return prefixes.empty() ? std::nullopt : std::optional(prefixes.back());
}

std::string find_checkpoint(const std::string& checkpoint) {
  await_saves(parent_folder(checkpoint));
  if (checkpoint_exists(checkpoint) || HeldCheckpoint::find(checkpoint)) return checkpoint;
  std::string prefix = checkpoint.substr(0, checkpoint.rfind('.'));
  const std::string ending = checkpoint.substr(prefix.size());
  const bool is_part = ending == kIndex || ending == ".meta" || ending.starts_with(".data-");
  if (is_part && (checkpoint_exists(prefix) || HeldCheckpoint::find(prefix))) return prefix;
  if (!is_folder(checkpoint)) refuse_old_format(checkpoint);
  if (const auto latest = latest_checkpoint(checkpoint)) return *latest;
  fail<NotFound>("There is no checkpoint at {}. Train a model there first, or check the path.", checkpoint);
}

std::string read_checkpoint(const std::string& checkpoint, FunctionRef<void(const std::string& prefix)> read,
                            ReadFor purpose) {
  for (std::string prefix = find_checkpoint(checkpoint);;) {
    if (purpose == ReadFor::kUse && is_initial_checkpoint(prefix) && is_folder(checkpoint)) {
      refuse_initial_weights(survey_folder(checkpoint).loss, prefix);
    }
    try {
      read(prefix);
      return prefix;
    } catch (const Error&) {
      if (!is_folder(checkpoint) || prefix == checkpoint) throw;
      const std::optional<std::string> damage = checkpoint_exists(prefix) ? find_damage(prefix) : std::nullopt;
      if (!checkpoint_exists(prefix)) {
        prefix = find_checkpoint(checkpoint);
        continue;
      }
      const std::optional<std::string> whole = damage ? newest_whole_checkpoint(checkpoint) : std::nullopt;
      if (!whole || *whole == prefix) throw;
      if (purpose == ReadFor::kUse) refuse_initial_weights(*damage, *whole);
      warn_of_fallback(*damage, prefix = *whole);
    }
  }
}

}  // namespace reckon
