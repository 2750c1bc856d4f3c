// A YAML document that remembers how each scalar was spelled and where it came from.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace reckon::job {

/// A file or a command-line argument.
struct Source {
  std::string name;
  std::string folder;  ///< Where its relative paths start.
  bool has_lines = true;
};

struct Yaml {
  enum class Kind { kNull, kScalar, kList, kMap };

  static Yaml plain(std::string text) { return {.kind = Kind::kScalar, .text = std::move(text)}; }
  static Yaml string(std::string text) { return {.kind = Kind::kScalar, .text = std::move(text), .quoted = true}; }

  [[nodiscard]] bool is_collection() const { return kind == Kind::kList || kind == Kind::kMap; }
  /// "job.yaml:12".
  [[nodiscard]] std::string place() const;

  [[nodiscard]] const Yaml* find(std::string_view name) const;
  [[nodiscard]] Yaml* find(std::string_view name);
  /// Adds or replaces an entry of a map, or turns null into a map. A value without a source takes the map's.
  Yaml& set(std::string name, Yaml value);
  void erase(std::string_view name) {
    std::erase_if(items, [&](const Yaml& entry) { return entry.key == name; });
  }

  Kind kind = Kind::kNull;
  std::string text;  ///< Of a scalar, and of a null too: "~" or "NULL".
  bool quoted = false;
  std::string key;  ///< In the map that holds it.
  std::vector<Yaml> items;
  std::shared_ptr<const Source> source;
  int line = 0;
};

/// Both expand aliases and merge keys. They throw InvalidArgument, with the place, for bad syntax, a repeated key, or
/// a document that is too large or too deep.
Yaml parse_yaml(std::string_view text, const Source& source);
Yaml read_yaml(const std::string& path);

/// Text that parses to the same tree, whatever bytes the scalars hold.
std::string format_yaml(const Yaml& map);
/// The same on one line.
std::string format_flow(const Yaml& node);

/// Applies the "a.b=VALUE" of a --set argument.
void apply_override(Yaml& document, std::string_view assignment);

}  // namespace reckon::job
