#include "base/pipes.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "base/files.h"
#include "base/open_files.h"

namespace reckon {

bool is_pipe(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

Spool::Spool() : folder_(make_temporary_folder()) {
  const std::string name = join_path(folder_, "spool");
  descriptor_ = open(name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const int error = errno;
  unlink(name.c_str());
  rmdir(folder_.c_str());
  folder_ = parent_folder(folder_);
  if (descriptor_ < 0) fail_on_file("create a temporary file in", folder_, error);
}

Spool::~Spool() { close(descriptor_); }

void Spool::write(std::string_view bytes) {
  write_all(descriptor_, std::as_bytes(std::span(bytes)), "a temporary file in " + folder_);
}

std::string Spool::path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

void spool_standard_input() {
  if (!is_pipe(kStandardInput)) return;
  InputFile input(kStandardInput);
  Spool spool;
  std::array<char, 64 << 10> block;
  for (size_t count = block.size(); count == block.size();) {
    count = input.read(std::as_writable_bytes(std::span(block)));
    spool.write({block.data(), count});
  }
  if (dup2(spool.descriptor(), STDIN_FILENO) < 0) fail_on_file("read", kStandardInput, errno);
}

}  // namespace reckon
