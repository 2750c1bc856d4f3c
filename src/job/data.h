#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "job/setting.h"
#include "reckon/data/csv.h"

namespace reckon::job {

class Audit;

/// The rows of some files: all of them, or one side of a holdout.
struct Rows {
  Rows(Names paths, Holdout split = {}) : files(std::move(paths)), holdout(split) {}

  Names files;
  Holdout holdout;
};

/// The `data` section.
struct Data {
  /// Absolute paths or patterns.
  Names train;
  Names eval;
  Holdout holdout;  ///< Of `train`.
  /// The label's field, or one for each of its dimensions.
  Names label;
  /// The separators of the fields that hold lists.
  std::map<std::string, char> lists;
  /// Numbers that an Example holds as integers, whatever the columns make of them.
  Names int64_features;
  /// All but the fields to read.
  CsvOptions table;
  /// A --set names the layout, so it holds for every file.
  bool layout_is_overridden = false;
  /// In an export, which has no paths: the fingerprints of those files' first lines.
  std::set<uint64_t> first_lines;
  /// Set by a command that is to tell of what is amiss in the batches that it reads.
  std::shared_ptr<Audit> audit;

  /// `train`, without those that are held back.
  [[nodiscard]] Rows training_rows() const { return {train, holdout}; }
  /// What training is watched on: those that are held back, or else `eval`.
  [[nodiscard]] Rows watched_rows() const;
  /// What a trained model is scored on: `eval`, or else those that are held back.
  [[nodiscard]] Rows evaluation_rows() const { return eval.empty() ? watched_rows() : Rows(eval); }

  /// Set for each field whose cells are lists. For the words of free text it is a space.
  [[nodiscard]] std::optional<char> separator(const std::string& field) const;
  /// Its entry in `data.types`. What the reader makes of it goes by the dtype that a column asks for.
  [[nodiscard]] std::optional<CellType> type(const std::string& field) const;
  /// Whether a cell with this text is read as missing.
  [[nodiscard]] bool is_missing(const std::string& cell) const;
};

Data read_data(const Setting& section);

/// Whether one of these arguments of --set names the layout.
bool overrides_layout(const Names& overrides);

}  // namespace reckon::job
