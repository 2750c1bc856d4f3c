// Input that can be read only once.
#pragma once

#include <string>
#include <string_view>

namespace reckon {

inline constexpr const char* kStandardInput = "/dev/stdin";

/// Whether `path` is a pipe, a socket or a device. A file that standard input is redirected from is none.
bool is_pipe(const std::string& path);

/// A temporary file without a name, so that it is gone with the object or the process.
class Spool {
 public:
  Spool();
  ~Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  void write(std::string_view bytes);
  /// Opens it from its start, in this process.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  std::string folder_;
  int descriptor_;
};

/// If standard input is a pipe, reads it to its end and puts a temporary file of those bytes in its place.
void spool_standard_input();

}  // namespace reckon
