#pragma once

#include <map>
#include <string>

#include "reckon/runtime/session.h"
#include "saved_model/signatures.h"

namespace reckon {

/// Gathers what an export holds, and then writes it.
class ExportWriter {
 public:
  /// Takes the results of `make_signatures`, with the values that `session` has for their variables and for the other
  /// global ones of its graph.
  void add(const Signatures& signatures, const Session& session);
  /// A file for the folder assets.extra. A checked one cannot be changed later without the export counting as damaged.
  void add_extra(const std::string& path, std::string contents, bool is_checked);
  [[nodiscard]] uint64_t fingerprint_of_extras() const;

  /// Into a new folder.
  void write(const std::string& folder) const;

 private:
  std::shared_ptr<Resource> keep(const std::shared_ptr<Resource>& variable, const Session& session);

  Signatures signatures_;
  std::map<std::string, Value> variables_;
  std::map<std::string, std::string> checked_files_;
  std::map<std::string, std::string> other_files_;
};

}  // namespace reckon
