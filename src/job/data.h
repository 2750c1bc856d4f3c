#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "job/setting.h"
#include "reckon/data/csv.h"

namespace reckon::job {

/// The `data` section.
struct Data {
  /// Absolute paths or patterns.
  Names train;
  Names eval;
  /// The label's field, or one for each of its dimensions.
  Names label;
  /// The separators of the fields that hold lists.
  std::map<std::string, char> lists;
  /// All but the fields to read.
  CsvOptions table;
  /// A --set names the layout, so it holds for every file.
  bool layout_is_overridden = false;
  /// In an export, which has no paths: the fingerprints of those files' first lines.
  std::set<uint64_t> first_lines;

  [[nodiscard]] std::optional<char> separator(const std::string& field) const;
  /// Whether a cell with this text is read as missing.
  [[nodiscard]] bool is_missing(const std::string& cell) const;
};

Data read_data(const Setting& section);

/// Whether one of these arguments of --set names the layout.
bool overrides_layout(const Names& overrides);

}  // namespace reckon::job
