#include "serve/versions.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/files.h"
#include "base/fingerprint.h"
#include "base/messages.h"
#include "formats/numbers.h"
#include "serve/status.h"

namespace reckon::serve {
namespace {

constexpr std::chrono::seconds kRetryPeriod{10};

// Changes when any of the files of an export does.
uint64_t stamp_of(const std::string& folder) {
  std::string facts;
  const auto add = [&](const std::string& path) {
    struct stat file{};
    if (stat(path.c_str(), &file) != 0) return;
    facts +=
        fmt::format("{} {} {} {} {}\n", path, file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
  };
  add(folder);
  add(join_path(folder, kTfGraphFile));
  for (const std::string& part :
       {parent_folder(kVariablesPrefix), std::string(kAssetsFolder), std::string(kExtraFolder)}) {
    std::error_code error;
    std::filesystem::directory_iterator entry(join_path(folder, part), error);
    for (; !error && entry != end(entry); entry.increment(error)) add(entry->path());
  }
  return fingerprint64(facts);
}

bool holds_exports(const std::string& folder) { return is_export(folder) || !list_versions(folder).empty(); }

std::string find_base(const std::string& path) {
  if (!path_exists(path)) fail<NotFound>("{} does not exist. Give a folder of exports.", path);
  if (!std::filesystem::is_directory(path)) fail("{} is a file. Give a folder of exports.", path);
  if (holds_exports(path)) return path;
  if (std::string finals = join_path(path, "export/final"); holds_exports(finals)) {
    notice("{} is a model folder, so the exports in {} are served.", path, finals);
    return finals;
  }
  std::vector<std::string> others;
  for (const std::string& folder : {path, join_path(path, "export")}) {
    for (const std::string& name : list_folder(folder)) {
      const std::string other = join_path(folder, name);
      if (std::filesystem::is_directory(other) && holds_exports(other)) others.push_back(other);
    }
  }
  if (!others.empty()) fail<NotFound>("{} holds no numbered exports. Serve one of: {}.", path, list_names(others));
  if (path_exists(join_path(path, "checkpoint"))) {
    fail<NotFound>("{0} is a model folder without an export. Run reckon export {0} --to BASE, and serve BASE.", path);
  }
  fail<NotFound>("{0} holds no export. Write one with reckon export DIR --to {0}.", path);
}

}  // namespace

Versions::Versions(const std::string& base) : base_(find_base(base)), is_single_(is_export(base_)) {
  update();
  if (!current_ && failures_.empty()) fail<NotFound>("{} holds no export any more.", base_);
  if (!current_) throw Error(failures_.begin()->second.version.message);
  for (const FailedVersion& failed : failures()) report(failed);
}

std::shared_ptr<const ServedVersion> Versions::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

std::vector<FailedVersion> Versions::failures() const {
  const std::lock_guard lock(mutex_);
  std::vector<FailedVersion> failed;
  failed.reserve(failures_.size());
  for (const auto& [number, failure] : failures_) failed.push_back(failure.version);
  return failed;
}

void Versions::refresh() {
  std::string fault = fmt::format("{} holds no export any more.", base_);
  try {
    if (!candidates().empty()) {
      is_gone_ = false;
      return update();
    }
  } catch (const std::exception& error) {
    fault = error.what();
  }
  if (!std::exchange(is_gone_, true)) warn("{} Version {} is still served, from memory.", fault, current_->number);
}

std::vector<ExportVersion> Versions::candidates() const {
  if (!is_single_) return list_versions(base_);
  if (!is_export(base_)) return {};
  const std::string name = base_name(base_.substr(0, base_.find_last_not_of('/') + 1));
  return {{std::max<int64_t>(parse_integer(name).value_or(1), 0), base_}};
}

void Versions::update() {
  const std::vector<ExportVersion> versions = candidates();
  for (const ExportVersion& version : std::views::reverse(versions)) {
    const uint64_t stamp = stamp_of(version.path);
    const bool is_served = current_ && current_->number == version.number;
    if (is_served && stamp == served_stamp_) break;
    if (!is_known_to_fail(version.number, stamp)) {
      if (current_ && std::exchange(last_seen_stamp_, stamp) != stamp) break;
      if (try_load(version, stamp)) break;
    }
    if (is_served) break;  // Its files have been damaged since, but what is in memory is sound.
  }
  const std::lock_guard lock(mutex_);
  std::erase_if(failures_, [&](const auto& entry) {
    const auto exists = [&](const ExportVersion& version) { return version.number == entry.first; };
    return std::ranges::none_of(versions, exists);
  });
}

bool Versions::is_known_to_fail(int64_t number, uint64_t stamp) const {
  const auto known = failures_.find(number);
  return known != failures_.end() && known->second.stamp == stamp &&
         std::chrono::steady_clock::now() < known->second.retry_time;
}

bool Versions::try_load(const ExportVersion& version, uint64_t stamp) {
  std::shared_ptr<const ServedVersion> other;
  try {
    other = std::make_shared<const ServedVersion>(version);
  } catch (const std::exception& error) {
    const FailedVersion failed{version.number, status_of(error).name, error.what()};
    const auto known = failures_.find(version.number);
    if (current_ && (known == failures_.end() || known->second.version.message != failed.message)) report(failed);
    const bool may_pass = failed.error_code == "RESOURCE_EXHAUSTED" || dynamic_cast<const IoError*>(&error) != nullptr;
    const auto now = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    failures_[version.number] = {failed, stamp, may_pass ? now + kRetryPeriod : decltype(now)::max()};
    return false;
  }
  served_stamp_ = stamp;
  {
    const std::lock_guard lock(mutex_);
    current_.swap(other);
    failures_.erase(failures_.lower_bound(version.number), failures_.end());
  }
  if (other) notice("Now serving version {}, from {}, in place of {}.", version.number, version.path, other->number);
  return true;
}

void Versions::report(const FailedVersion& failed) const {
  warn("Version {} cannot be loaded, so {} is served{}. It is tried again when its files change. {}", failed.number,
       current_->number, failed.number == current_->number ? " from memory" : "", failed.message);
}

}  // namespace reckon::serve
