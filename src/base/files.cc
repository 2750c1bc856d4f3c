#include "base/files.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <tuple>
#include <utility>

#include "base/machine.h"
#include "base/messages.h"
#include "base/open_files.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

fs::file_status status_of(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

constexpr size_t kWorthReserving = 1 << 20;

std::string partial_name(const std::string& path) { return path + std::string(AtomicFile::kPartialSuffix); }

void grow_for_file(std::string& contents, int64_t size, const std::string& path) {
  constexpr int64_t kWorthAsking = 64 << 20;
  if (size > kWorthAsking && size > usable_memory()) {
    fail<ResourceExhausted>(
        "{} has to be read whole, and is too large for the memory that is free, {}. Check that it is the right file.",
        path, format_bytes(static_cast<double>(usable_memory())));
  }
  contents.resize(size);
}

}  // namespace

std::string join_path(std::string_view folder, std::string_view name) { return fs::path(folder) / name; }

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path.empty() ? "." : path, error);
  if (error) fail_on_file("find", path, error.value());
  // After a link, ".." leads to the parent of the link's target, which only the file system knows.
  const bool climbs = std::ranges::find(absolute, "..") != absolute.end();
  const fs::path normal = climbs ? fs::weakly_canonical(absolute, error) : absolute.lexically_normal();
  if (error) fail_on_file("find", path, error.value());
  return normal.has_filename() ? normal : normal.parent_path();
}

std::string base_name(std::string_view path) { return fs::path(path).filename(); }

std::string parent_folder(std::string_view path) {
  const fs::path parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent;
}

bool path_exists(const std::string& path) { return fs::exists(status_of(path)); }

int64_t file_size(const std::string& path) {
  if (fs::is_other(status_of(path))) return 0;
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) fail_on_file("read", path, error.value());
  return static_cast<int64_t>(size);
}

void sync_folder(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;  // A folder may be writable yet not readable.
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  // Some network file systems cannot sync a folder.
  if (error != 0 && error != EINVAL && error != ENOTSUP) fail_on_file("write to", path, error);
}

void make_folder(const std::string& path) {
  if (fs::is_directory(status_of(path))) return;
  const std::string parent = parent_folder(path);
  if (parent != path && !path_exists(parent)) make_folder(parent);
  std::error_code error;
  fs::create_directory(path, error);
  if (error) fail_on_file("create the folder", path, error.value() == EEXIST ? ENOTDIR : error.value());
  sync_folder(parent);
}

std::string make_temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = join_path(parent, "reckon-XXXXXX");
  if (mkdtemp(path.data()) == nullptr) fail_on_file("create a temporary folder in", parent, errno);
  return path;
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error && error.value() != ENOENT) fail_on_file("list", path, error.value());
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> glob_files(const std::string& pattern) {
  std::error_code error;
  if (fs::exists(fs::status(pattern, error))) return {pattern};
  if (pattern.find_first_of("*?[{~") == std::string::npos) fail_on_file("read", pattern, error.value());

  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  if (glob(pattern.c_str(), GLOB_BRACE | GLOB_TILDE | GLOB_NOSORT, nullptr, &found) != 0) {
    fail<NotFound>("No file matches {}. Check the pattern.", pattern);
  }
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::ranges::sort(paths);
  return paths;
}

void remove_file(const std::string& path) {
  if (unlink(path.c_str()) != 0 && errno != ENOENT) fail_on_file("remove", path, errno);
}

void rename_file(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_on_file("write", to, errno);
}

std::string read_file(const std::string& path) {
  InputFile file(path);
  std::string contents;
  grow_for_file(contents, file.size().value_or(0) + 1, path);  // One spare byte, so that the first read sees the end.
  size_t size = 0;
  while ((size += file.read(std::as_writable_bytes(std::span(contents).subspan(size)))) == contents.size()) {
    grow_for_file(contents, 2 * std::ssize(contents), path);
  }
  contents.resize(size);
  return contents;
}

void write_file(const std::string& path, std::string_view contents) {
  AtomicFile file(path);
  file.write(contents);
  file.commit();
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  const fs::file_status status = status_of(path_);
  if (fs::is_directory(status)) fail_on_file("write", path_, EISDIR);
  if (!fs::is_other(status)) {
    std::error_code is_new;
    target_ = fs::canonical(path_, is_new);
    if (is_new) target_ = path_;
  }
  const std::string opened = target_.empty() ? path_ : partial_name(target_);
  descriptor_ = open(opened.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ >= 0) return;
  if (errno == ENOENT && !path_.empty()) {
    fail<NotFound>("Cannot write {}: the folder {} does not exist. Create it first.", path_, parent_folder(path_));
  }
  fail_on_file("write", path_, errno);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!target_.empty()) unlink(partial_name(target_).c_str());
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  // Taking the blocks at once saves a third of the time. If that fails, the write either works or tells why.
  if (!target_.empty() && bytes.size() >= kWorthReserving) {
    std::ignore = fallocate(descriptor_, 0, lseek(descriptor_, 0, SEEK_CUR), std::ssize(bytes));
  }
  write_all(descriptor_, bytes, path_);
}

void AtomicFile::sync() {
  if (!target_.empty() && fsync(descriptor_) != 0) fail_on_file("write", path_, errno);
}

void AtomicFile::commit() {
  sync();
  if (close(std::exchange(descriptor_, -1)) != 0) fail_on_file("write", path_, errno);
  if (target_.empty()) return;
  if (std::rename(partial_name(target_).c_str(), target_.c_str()) != 0) fail_on_file("write", path_, errno);
  sync_folder(parent_folder(std::exchange(target_, {})));
}

}  // namespace reckon
