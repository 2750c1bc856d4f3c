#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reckon/base/logging.h"

namespace reckon {

/// A temporary folder that is removed with the object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string path(std::string_view name = "") const;
  /// Writes a file and returns its path.
  std::string write(std::string_view name, std::string_view contents) const;
  [[nodiscard]] std::string read(std::string_view name) const;
  /// The sorted names in the folder, or in one inside it.
  [[nodiscard]] std::vector<std::string> list(std::string_view folder = "") const;

 private:
  std::string root_;
};

/// Collects notices and warnings while it lives.
class CapturedLog {
 public:
  CapturedLog();
  ~CapturedLog();
  CapturedLog(const CapturedLog&) = delete;
  CapturedLog& operator=(const CapturedLog&) = delete;

  /// One message a line.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  LogSink previous_;
};

}  // namespace reckon
