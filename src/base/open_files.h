// Files that stay open. Every error names the path: NotFound if it does not exist, otherwise IoError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace reckon {

/// Throws "Cannot `action` `path`: ...", with the cause and remedy of an errno value.
[[noreturn]] void fail_on_file(std::string_view action, const std::string& path, int error);

/// Writes every byte to a descriptor. `path` is for errors.
void write_all(int descriptor, std::span<const std::byte> bytes, const std::string& path);

/// A file, pipe or device to read. Not buffered.
class InputFile {
 public:
  explicit InputFile(std::string path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Nothing for a pipe or a device.
  [[nodiscard]] std::optional<int64_t> size() const;

  /// Fills `bytes`, unless the file ends first. Returns how many it read. Throws Stopped if a pipe has stalled, and a
  /// stop signal has come.
  size_t read(std::span<std::byte> bytes);
  /// The same from that byte, without moving. Several threads may call it at once. Fails for a pipe.
  [[nodiscard]] size_t read_at(int64_t offset, std::span<std::byte> bytes) const;
  /// Fails for a pipe.
  void seek(int64_t offset);

 private:
  std::string path_;
  int descriptor_;
  bool may_stall_;
};

/// A claim on a folder, which ends with the object or the process. It binds only others who ask for one.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  /// False if another holds it. On a file system without locks, true.
  [[nodiscard]] bool try_take() const;

 private:
  int descriptor_;
};

/// A file that others may read while it grows. Not buffered.
class LogFile {
 public:
  LogFile() = default;
  ~LogFile();
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;

  /// Returns false if the name is taken.
  [[nodiscard]] bool create(std::string path);
  /// Goes on with a file that exists.
  void reopen(std::string path);
  /// Adds all of `bytes`, or throws and adds none.
  void append(std::string_view bytes);

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace reckon
