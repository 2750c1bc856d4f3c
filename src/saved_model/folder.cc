#include "saved_model/folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <optional>

#include "base/files.h"
#include "base/messages.h"
#include "base/open_files.h"
#include "base/random.h"

namespace reckon {
namespace {

constexpr std::string_view kDraftPrefix = "temp-reckon-";
constexpr const char* kDraftMark = "unfinished";

std::string new_draft_path(const std::string& parent) {
  return join_path(parent, fmt::format("{}{:016x}", kDraftPrefix, fresh_seed()));
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

// Renames it first, so that nobody finds a part of it.
void discard_folder(const std::string& path) {
  const std::string hidden = new_draft_path(parent_folder(path));
  if (std::rename(path.c_str(), hidden.c_str()) != 0 && errno != ENOENT) fail_on_file("remove", path, errno);
  remove_tree(hidden);
}

// A folder that is removed again unless it is given its real name.
class Draft {
 public:
  explicit Draft(const std::string& parent) {
    if (parent.find("://") != std::string::npos) {
      fail<Unimplemented>("The export folder {} is a URL. Mount it, and give its path.", parent);
    }
    make_folder(parent);
    remove_abandoned_drafts(parent);
    while (!try_create(new_draft_path(parent))) continue;
  }
  ~Draft() { remove_tree(path_); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

  // Writing a file makes its folder anew, so only the mark shows that the draft was not cleared away meanwhile, as
  // another writer would do on a file system without locks.
  void finish() const {
    if (std::error_code ignored; std::filesystem::remove(join_path(path_, kDraftMark), ignored)) return;
    fail<IoError>("{} was removed while an export was being written there. Export again.", path_);
  }

  // False if something has that name, other than an empty folder.
  [[nodiscard]] bool publish(const std::string& target) const {
    if (std::rename(path_.c_str(), target.c_str()) != 0) {
      if (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR) return false;
      fail_on_file("write", target, errno);
    }
    sync_folder(parent_folder(target));
    return true;
  }

 private:
  // Until it is locked, another writer may take it for a killed process's, and clear it away.
  bool try_create(std::string path) {
    path_ = std::move(path);
    if (mkdir(path_.c_str(), 0777) != 0) fail_on_file("create a folder in", parent_folder(path_), errno);
    try {
      if (!lock_.emplace(path_).try_take()) return false;
      if (mkdir(join_path(path_, kDraftMark).c_str(), 0777) != 0) fail_on_file("write to", path_, errno);
      return true;
    } catch (const NotFound&) {
      return false;
    } catch (const IoError&) {
      remove_tree(path_);
      throw;
    }
  }

  std::string path_;
  std::optional<FolderLock> lock_;
};

}  // namespace

bool is_export(const std::string& folder) {
  const std::array names{kTfGraphFile, "saved_model.pbtxt", kOwnGraphFile, "variables/variables.index"};
  return std::ranges::any_of(names, [&](const char* name) { return path_exists(join_path(folder, name)); });
}

std::vector<ExportVersion> list_versions(const std::string& base) {
  std::vector<ExportVersion> versions;
  for (const std::string& name : list_folder(base)) {
    ExportVersion version{0, join_path(base, name)};
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), version.number);
    const bool is_number = error == std::errc() && end == name.data() + name.size() && !name.starts_with('-');
    if (std::error_code ignored; is_number && std::filesystem::is_directory(version.path, ignored)) {
      versions.push_back(std::move(version));
    }
  }
  std::ranges::stable_sort(versions, {}, &ExportVersion::number);
  return versions;
}

std::string find_export(const std::string& path) {
  if (is_export(path)) return path;
  if (!path_exists(path)) fail_on_file("load the export", path, ENOENT);
  if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
    fail<NotFound>("{} is a file. Give the export's folder, which holds {}.", path, kTfGraphFile);
  }
  if (const auto versions = list_versions(path); !versions.empty()) return versions.back().path;
  for (const std::string& parent : {join_path(path, "export"), path}) {
    for (const std::string& name :
         path_exists(join_path(parent, "")) ? list_folder(parent) : std::vector<std::string>()) {
      const std::string base = join_path(parent, name);
      if (!path_exists(join_path(base, "")) || list_versions(base).empty()) continue;
      fail<NotFound>("{} is not an export, nor a folder of numbered ones. Did you mean {}?", path, base);
    }
  }
  fail<NotFound>(
      "{} is not an export, nor a folder of numbered ones. Make one with `reckon export` or export_saved_model.", path);
}

std::string add_version(const std::string& base, FunctionRef<void(const std::string& folder)> fill) {
  if (base.empty()) fail("An export needs a folder, and the one given is empty.");
  if (is_export(base)) fail("{} is an export itself. Give the folder that holds the numbered exports.", base);
  const Draft draft(base);
  fill(draft.path());
  draft.finish();
  const std::vector<ExportVersion> versions = list_versions(base);
  const uint64_t after_highest = versions.empty() ? 0 : static_cast<uint64_t>(versions.back().number) + 1;
  for (uint64_t number = std::max<uint64_t>(std::time(nullptr), after_highest);; ++number) {
    if (std::string path = join_path(base, std::to_string(number)); draft.publish(path)) return path;
  }
}

void create_export(const std::string& path, FunctionRef<void(const std::string& folder)> fill) {
  const std::string target = absolute_path(path);
  const Draft draft(parent_folder(target));
  fill(draft.path());
  draft.finish();
  if (!draft.publish(target)) {
    fail<FailedPrecondition>("{} exists already. Remove it, or export to a new folder.", path);
  }
}

void remove_version(const ExportVersion& version) { discard_folder(version.path); }

// A writer keeps its draft locked.
void remove_abandoned_drafts(const std::string& base) {
  for (const std::string& name : list_folder(base)) {
    if (!name.starts_with(kDraftPrefix)) continue;
    const std::string path = join_path(base, name);
    try {
      if (const FolderLock lock(path); lock.try_take()) discard_folder(path);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has just been finished, or is not ours to remove.
    }
  }
}

}  // namespace reckon
