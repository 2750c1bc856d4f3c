#pragma once

#include <map>
#include <optional>
#include <string>

#include "job/job.h"

namespace reckon::job {

/// YAML that means the same in any folder, for the other processes of a cluster.
std::string portable_text(const Job& job);

/// The job as its model folder keeps it. It needs nothing outside the folder but the tables, whose paths are absolute.
class SavedJob {
 public:
  explicit SavedJob(const Job& job);

  static std::string path_in(const std::string& model_dir);
  /// Nothing if there is no such file. The errors of these two say how to do without one that is damaged.
  static std::optional<Yaml> read_from(const std::string& model_dir);
  static Job as_job(Yaml document);

  [[nodiscard]] const Yaml& document() const { return document_; }

  /// A kill at any point leaves this job or the one before, whole.
  void write_to(const std::string& model_dir) const;

 private:
  void keep_vocabulary(const std::string& column, std::string contents);

  Yaml document_;
  std::map<std::string, std::string> vocabularies_;  ///< Their contents, by their paths in the folder.
};

}  // namespace reckon::job
