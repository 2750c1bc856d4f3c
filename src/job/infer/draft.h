// A job that is being written for a person to read.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "job/setting.h"

namespace reckon::job {

/// Users' text as a scalar, in quotes unless every YAML reader takes it for text without them.
Yaml text_node(std::string text);
Yaml list_node(const Names& texts);

/// 12345 as "12,345".
std::string with_commas(int64_t count);

class Draft {
 public:
  Draft();

  /// `value` is our own YAML, never users' text.
  void put(const std::string& section, const std::string& key, std::string_view value, std::string comment = "");
  void put(const std::string& section, const std::string& key, Yaml value, std::string comment = "");
  /// The map that a key holds, which starts empty.
  Yaml& map_at(const std::string& section, const std::string& key, std::string comment = "");
  /// A line of comment at the end of a section, or with "" at the top of the file.
  void remark(const std::string& section, std::string line) { remarks_[section].push_back(std::move(line)); }

  /// As --set does. A key that it changes loses its comment.
  void override_with(const std::string& assignment);

  [[nodiscard]] const Yaml& document() const { return document_; }
  [[nodiscard]] std::string text() const;

 private:
  void append_section(std::string& out, const Yaml& section) const;

  Yaml document_;
  std::map<std::pair<std::string, std::string>, std::string> comments_;
  std::map<std::string, Names> remarks_;
};

}  // namespace reckon::job
