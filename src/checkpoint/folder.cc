#include "checkpoint/folder.h"

#include <algorithm>

#include "base/files.h"
#include "base/function_ref.h"
#include "base/messages.h"
#include "formats/bundle.h"
#include "formats/checkpoint_list.h"
#include "formats/numbers.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

constexpr std::string_view kStem = "model.ckpt-";
constexpr std::string_view kIndex = ".index";

bool is_bundle(const std::string& prefix) { return path_exists(prefix + std::string(kIndex)); }

// A folder that was moved or copied may still list absolute paths. Its own files come first.
std::string resolve(const std::string& folder, const std::string& listed) {
  std::string own = join_path(folder, base_name(listed));
  if (is_bundle(own)) return own;
  return listed.starts_with('/') ? listed : join_path(folder, listed);
}

std::vector<std::string> bundles_by_step(const std::string& folder) {
  std::map<int64_t, std::string> by_step;
  for (const std::string& name : list_folder(folder)) {
    if (!name.starts_with(kStem) || !name.ends_with(kIndex)) continue;
    const std::string prefix = name.substr(0, name.size() - kIndex.size());
    if (const auto step = parse_integer(prefix.substr(kStem.size()))) by_step[*step] = join_path(folder, prefix);
  }
  std::vector<std::string> prefixes;
  prefixes.reserve(by_step.size());
  for (const auto& [step, prefix] : by_step) prefixes.push_back(prefix);
  return prefixes;
}

void remove_files(const std::string& folder, FunctionRef<bool(const std::string&)> is_unwanted) {
  for (const std::string& name : list_folder(folder)) {
    if (is_unwanted(name)) remove_file(join_path(folder, name));
  }
}

// What a save or a deletion leaves if it is killed: partial files, and the parts of a checkpoint without its index.
void remove_leftovers(const std::string& folder) {
  remove_files(folder, [&](const std::string& file) {
    if (!file.starts_with(kStem)) return false;
    const std::string name = file.substr(0, file.find('.', kStem.size()));
    const bool is_part = file.starts_with(name + ".data-") || file == training_state_path(name);
    return file.ends_with(AtomicFile::kPartialSuffix) || (is_part && !is_bundle(join_path(folder, name)));
  });
}

// The index goes first, so that what is left of a half-deleted checkpoint is never taken for one.
void remove_checkpoint(const std::string& folder, const std::string& name) {
  remove_file(join_path(folder, name + std::string(kIndex)));
  remove_file(training_state_path(join_path(folder, name)));
  remove_files(folder,
               [&](const std::string& file) { return file.starts_with(name + ".data-") || file == name + ".meta"; });
}

}  // namespace

std::string checkpoint_prefix(const std::string& folder, int64_t step) {
  return join_path(folder, fmt::format("{}{}", kStem, step));
}

std::vector<std::string> list_checkpoints(const std::string& folder) {
  const std::optional<CheckpointList> list = read_checkpoint_list(folder);
  if (!list) return bundles_by_step(folder);
  const std::string latest = resolve(folder, list->latest);
  std::vector<std::string> prefixes;
  for (const std::string& listed : list->all) {
    if (std::string prefix = resolve(folder, listed); prefix != latest && is_bundle(prefix)) {
      prefixes.push_back(std::move(prefix));
    }
  }
  prefixes.push_back(latest);
  return prefixes;
}

std::optional<std::string> latest_checkpoint(const std::string& model_dir) {
  const std::vector<std::string> prefixes = list_checkpoints(model_dir);
  if (prefixes.empty()) return std::nullopt;
  if (!is_bundle(prefixes.back())) {
    fail<NotFound>(
        "{} names {}, which is gone. Restore it, or delete that list to use the newest checkpoint that is left.",
        join_path(model_dir, "checkpoint"), prefixes.back());
  }
  return prefixes.back();
}

std::string find_checkpoint(const std::string& checkpoint) {
  if (is_bundle(checkpoint)) return checkpoint;
  if (const auto latest = latest_checkpoint(checkpoint)) return *latest;
  fail<NotFound>("There is no checkpoint at {}. Train a model there first, or check the path.", checkpoint);
}

std::string save_checkpoint(const std::string& folder, int64_t step, const std::map<std::string, Value>& tensors,
                            const TrainingState& state, int64_t keep) {
  make_folder(folder);
  remove_leftovers(folder);
  std::string prefix = checkpoint_prefix(folder, step);
  const std::string name = base_name(prefix);
  CheckpointList list{.latest = name};
  for (const std::string& earlier : list_checkpoints(folder)) {
    const std::string own = base_name(earlier);
    if (own != name && earlier == join_path(folder, own)) list.all.push_back(own);
  }
  list.all.push_back(name);
  const auto first_kept = list.all.end() - (keep == 0 ? std::ssize(list.all) : std::min(keep, std::ssize(list.all)));
  const std::vector<std::string> dropped(list.all.begin(), first_kept);
  list.all.erase(list.all.begin(), first_kept);

  write_training_state(prefix, state);
  write_bundle(prefix, tensors);
  write_checkpoint_list(folder, list);
  for (const std::string& old : dropped) remove_checkpoint(folder, old);
  return prefix;
}

void claim_folder(const std::string& folder, std::optional<FolderLock>& lock) {
  make_folder(folder);
  if (!lock.emplace(folder).try_take()) {
    fail<FailedPrecondition>("Another run is training in {}. Wait for it to end, or use another model folder.", folder);
  }
}

void remove_checkpoints(const std::string& folder) {
  std::optional<FolderLock> lock;
  claim_folder(folder, lock);
  const std::vector<std::string> prefixes = list_checkpoints(folder);
  remove_file(join_path(folder, "checkpoint"));
  for (const std::string& prefix : prefixes) remove_checkpoint(folder, base_name(prefix));
}

}  // namespace reckon
