// Files. Every error names the path: NotFound if it does not exist, otherwise IoError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reckon {

std::string join_path(std::string_view folder, std::string_view name);
std::string absolute_path(const std::string& path);
/// The part after the last slash.
std::string base_name(std::string_view path);
/// The part before it; "." if there is none.
std::string parent_folder(std::string_view path);

bool path_exists(const std::string& path);
int64_t file_size(const std::string& path);
/// Waits until the names in it are on the disk.
void sync_folder(const std::string& path);
/// With its parents.
void make_folder(const std::string& path);
/// A new, empty folder in the system's temporary folder.
std::string make_temporary_folder();
/// The sorted names in a folder; none if it does not exist.
std::vector<std::string> list_folder(const std::string& path);
/// The sorted matches of a shell pattern, or `pattern` itself if such a file exists. Throws NotFound if there is none.
std::vector<std::string> glob_files(const std::string& pattern);
/// Does nothing if the file does not exist.
void remove_file(const std::string& path);
/// Replaces `to`, if that exists.
void rename_file(const std::string& from, const std::string& to);

std::string read_file(const std::string& path);
/// Replaces the file as AtomicFile does.
void write_file(const std::string& path, std::string_view contents);

/// A file that appears whole or not at all: written under another name, synced, then renamed.
/// Destroyed without `commit`, it leaves nothing behind, and an earlier file of that name stays as it was.
/// A link is followed, and a pipe or a device is written in place. One path takes one writer at a time.
class AtomicFile {
 public:
  /// Ends the name of a file that is being written. One that is found later was left by a killed process.
  static constexpr std::string_view kPartialSuffix = ".partial";

  explicit AtomicFile(std::string path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Not buffered.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  /// Waits for the disk, as `commit` does first. Files that belong together are all synced before any is committed.
  void sync();
  void commit();

 private:
  std::string path_;
  std::string target_;  // What the rename replaces; empty if there is no rename to come.
  int descriptor_ = -1;
};

}  // namespace reckon
