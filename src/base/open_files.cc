#include "base/open_files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/messages.h"
#include "base/pipes.h"
#include "base/stop_signals.h"

namespace reckon {
namespace {

std::string explain(int error) {
  switch (error) {
    case ENOENT:
      return "it does not exist. Check the path";
    case EISDIR:
      return "it is a folder, not a file. Give the path of a file";
    case ENOTDIR:
      return "the path has a file where a folder is needed. Choose another path";
    case EACCES:
    case EPERM:
      return "permission is denied. Check who may use it and its folder";
    case EROFS:
      return "the file system is read-only. Choose another folder";
    case ENOSPC:
      return "the disk is full. Free some space, or choose another disk";
    case EDQUOT:
      return "the disk quota is used up. Free some space, or choose another disk";
    case EFBIG:
      return "the file is larger than the system allows. Check `ulimit -f`, or choose another disk";
    case EMFILE:
      return "too many files are open. Raise the limit with `ulimit -n`";
    case ESPIPE:
      return "it is a pipe, which can be read only once. Save it to a file first";
    default:
      return std::generic_category().message(error);
  }
}

void await_input(int descriptor) {
  constexpr int kStallMilliseconds = 250;
  pollfd request{.fd = descriptor, .events = POLLIN};
  while (TEMP_FAILURE_RETRY(poll(&request, 1, kStallMilliseconds)) == 0) {
    if (DeferredStop::is_pending()) throw Stopped();
  }
}

// Calls `read_from` with the count so far, until that is `size` or the file ends.
size_t read_fully(size_t size, const std::string& path, const auto& read_from) {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = TEMP_FAILURE_RETRY(read_from(done));
    if (count < 0) fail_on_file("read", path, errno);
    if (count == 0) break;
    done += count;
  }
  return done;
}

}  // namespace

void fail_on_file(std::string_view action, const std::string& path, int error) {
  const std::string message = fmt::format("Cannot {} {}: {}.", action, path.empty() ? "\"\"" : path, explain(error));
  if (error == ENOENT) throw NotFound(message);
  throw IoError(message);
}

void write_all(int descriptor, std::span<const std::byte> bytes, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) fail_on_file("write", path, errno);
    bytes = bytes.subspan(count);
  }
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  struct stat status{};
  if (stat(path_.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) fail_on_file("read", path_, EISDIR);
  may_stall_ = !S_ISREG(status.st_mode);
  // A socket, or another user's pipe, cannot be opened by its name.
  const bool is_inherited = path_ == kStandardInput && may_stall_;
  descriptor_ = is_inherited ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail_on_file("read", path_, errno);
}

InputFile::~InputFile() { close(descriptor_); }

std::optional<int64_t> InputFile::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_on_file("read", path_, errno);
  return S_ISREG(status.st_mode) ? std::optional(status.st_size) : std::nullopt;
}

size_t InputFile::read(std::span<std::byte> bytes) {
  return read_fully(bytes.size(), path_, [&](size_t done) {
    if (may_stall_) await_input(descriptor_);
    return ::read(descriptor_, &bytes[done], bytes.size() - done);
  });
}

size_t InputFile::read_at(int64_t offset, std::span<std::byte> bytes) const {
  return read_fully(bytes.size(), path_, [&](size_t done) {
    return pread(descriptor_, &bytes[done], bytes.size() - done, offset + static_cast<int64_t>(done));
  });
}

void InputFile::seek(int64_t offset) {
  if (lseek(descriptor_, offset, SEEK_SET) < 0) fail_on_file("move about in", path_, errno);
}

FolderLock::FolderLock(const std::string& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail_on_file("open", folder, errno);
}

FolderLock::~FolderLock() { close(descriptor_); }

bool FolderLock::try_take() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

LogFile::~LogFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool LogFile::create(std::string path) {
  path_ = std::move(path);
  descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor_ < 0 && errno != EEXIST) fail_on_file("write", path_, errno);
  return descriptor_ >= 0;
}

void LogFile::reopen(std::string path) {
  path_ = std::move(path);
  descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (descriptor_ < 0) fail_on_file("write", path_, errno);
}

void LogFile::append(std::string_view bytes) {
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  try {
    write_all(descriptor_, std::as_bytes(std::span(bytes)), path_);
  } catch (const IoError&) {
    std::ignore = ftruncate(descriptor_, size);  // Half a record would hide all later ones from readers.
    throw;
  }
}

}  // namespace reckon
