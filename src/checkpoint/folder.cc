#include "checkpoint/folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <utility>

#include "base/files.h"
#include "base/messages.h"
#include "checkpoint/background_save.h"
#include "formats/bundle.h"
#include "formats/checkpoint_list.h"
#include "formats/numbers.h"
#include "formats/sorted_table.h"
#include "reckon/checkpoint/checkpoint.h"

namespace reckon {
namespace {

constexpr std::string_view kStem = "model.ckpt-";
constexpr std::string_view kIndex = ".index";

bool is_bundle(const std::string& prefix) { return path_exists(prefix + std::string(kIndex)); }

// A folder that was moved or copied may still list the paths that it had, on Windows too. Its own files come first.
std::string resolve(const std::string& folder, std::string listed) {
  if (!is_bundle(join_path(folder, base_name(listed)))) std::ranges::replace(listed, '\\', '/');
  const std::string own = join_path(folder, base_name(listed));
  const std::string as_listed = listed.starts_with('/') ? listed : join_path(folder, listed);
  return !is_bundle(own) && is_bundle(as_listed) ? as_listed : own;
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

// "model.ckpt" for "model.ckpt-100".
std::string_view stem_of(std::string_view name) {
  const size_t dash = name.find_last_not_of("0123456789");
  return dash != std::string_view::npos && dash + 1 < name.size() && name[dash] == '-' ? name.substr(0, dash) : name;
}

// What a save or a deletion leaves if it is killed: partial files, and the parts of a checkpoint without its index.
void remove_leftovers(const std::string& folder, std::string_view stem) {
  remove_files(folder, [&](std::string_view file) {
    const bool is_partial = file.ends_with(AtomicFile::kPartialSuffix);
    if (is_partial) file.remove_suffix(AtomicFile::kPartialSuffix.size());
    const std::string name(file.substr(0, file.rfind('.')));
    const std::string_view ending = file.substr(name.size());
    const bool is_part = ending.starts_with(".data-") || ending == kIndex || file == training_state_path(name);
    return is_part && stem_of(name) == stem && (is_partial || !is_bundle(join_path(folder, name)));
  });
}

double time_written(const std::string& prefix) {
  struct stat status{};
  return stat((prefix + std::string(kIndex)).c_str(), &status) == 0 ? static_cast<double>(status.st_mtime) : 0;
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

}  // namespace

std::string checkpoint_prefix(const std::string& folder, int64_t step) {
  return join_path(folder, fmt::format("{}{}", kStem, step));
}

std::vector<std::string> list_checkpoints(const std::string& folder) {
  await_saves(folder);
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
  // A trainer may replace the list, and delete what it named, between the two looks.
  for (std::string gone;;) {
    const std::vector<std::string> prefixes = list_checkpoints(model_dir);
    if (prefixes.empty()) return std::nullopt;
    if (is_bundle(prefixes.back())) return prefixes.back();
    if (std::exchange(gone, prefixes.back()) != prefixes.back()) continue;
    refuse_old_format(gone);
    fail<NotFound>(
        "{} names {}, which is gone. Restore it, or delete that list to use the newest checkpoint that is left.",
        join_path(model_dir, "checkpoint"), gone);
  }
}

std::string find_checkpoint(const std::string& checkpoint) {
  await_saves(parent_folder(checkpoint));
  if (is_bundle(checkpoint)) return checkpoint;
  std::string prefix = checkpoint.substr(0, checkpoint.rfind('.'));
  const std::string ending = checkpoint.substr(prefix.size());
  if ((ending == kIndex || ending == ".meta" || ending.starts_with(".data-")) && is_bundle(prefix)) return prefix;
  if (std::error_code ignored; !std::filesystem::is_directory(checkpoint, ignored)) refuse_old_format(checkpoint);
  if (const auto latest = latest_checkpoint(checkpoint)) return *latest;
  fail<NotFound>("There is no checkpoint at {}. Train a model there first, or check the path.", checkpoint);
}

std::string read_checkpoint(const std::string& checkpoint, FunctionRef<void(const std::string& prefix)> read) {
  while (true) {
    std::string prefix = find_checkpoint(checkpoint);
    try {
      read(prefix);
      return prefix;
    } catch (const Error&) {
      if (is_bundle(prefix)) throw;
    }
  }
}

Partitions split_slots(const std::string& prefix, const std::vector<std::string>& names) {
  const BundleReader bundle(prefix);
  Partitions partitions;
  for (const std::string& name : names) {
    if (!bundle.entries().contains(name)) continue;
    std::vector<NamedSlice> slices = bundle.slices_of(name);
    if (!slices.empty() && slices.front().name != slices.back().name) partitions[name] = std::move(slices);
  }
  return partitions;
}

std::function<void()> begin_checkpoint(const std::string& prefix, const std::map<std::string, Value>& tensors,
                                       const SaveSettings& settings) {
  const std::string folder = parent_folder(prefix);
  const std::string name = base_name(prefix);
  make_folder(folder);
  await_saves(folder);
  remove_leftovers(folder, stem_of(name));
  CheckpointList list = read_checkpoint_list(folder).value_or(CheckpointList());
  list.latest = name;
  list.all.clear();
  for (const std::string& earlier : list_checkpoints(folder)) {
    const std::string own = base_name(earlier);
    if (own != name && earlier == join_path(folder, own) && is_bundle(earlier)) list.all.push_back(own);
  }
  list.all.push_back(name);
  const std::vector<std::string> unwanted = rotate(folder, list, settings);

  return [=, state = settings.state, finish_bundle = begin_bundle(prefix, tensors, settings.partitions)] {
    if (state) {
      write_training_state(prefix, *state);
    } else {
      remove_file(training_state_path(prefix));
    }
    finish_bundle();
    write_checkpoint_list(folder, list);
    for (const std::string& old : unwanted) remove_checkpoint(old);
  };
}

void save_checkpoint(const std::string& prefix, const std::map<std::string, Value>& tensors,
                     const SaveSettings& settings) {
  begin_checkpoint(prefix, tensors, settings)();
}

// The index goes first, so that what is left of a half-deleted checkpoint is never taken for one.
void remove_checkpoint(const std::string& prefix) {
  const std::string name = base_name(prefix);
  remove_file(prefix + std::string(kIndex));
  remove_file(training_state_path(prefix));
  remove_files(parent_folder(prefix),
               [&](const std::string& file) { return file.starts_with(name + ".data-") || file == name + ".meta"; });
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
  for (const std::string& prefix : prefixes) remove_checkpoint(join_path(folder, base_name(prefix)));
}

}  // namespace reckon
