#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/missing_values.h"
#include "data/record.h"
#include "formats/cells/spellings.h"
#include "formats/cells/words.h"
#include "formats/table_reader.h"
#include "reckon/data/csv.h"

namespace reckon {

/// A fault of the whole file, so skipping the row would not mend it.
class AmbiguousCell : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// Turns the rows of one file into packed records.
class CsvDecoder {
 public:
  /// `options.fields` are in the order of the record's tensors, so the label is last. Both arguments must outlive the
  /// decoder. Throws InvalidArgument if the table lacks a field.
  CsvDecoder(const CsvOptions& options, const TableReader& table, bool notices = false);

  /// Packs the table's current row, or returns false if it has no label. Throws InvalidArgument for a bad value.
  bool decode(std::string& out);
  /// Whether `decode` would return false.
  bool lacks_label();
  /// Whether the cell was missing in that row. Each field of the options has a `reading` for each of its sources.
  [[nodiscard]] bool lacks(size_t reading) const {
    return is_missing(features_[reading], text_of(features_[reading]).view);
  }

 private:
  /// A cell, or an item of one.
  struct Text {
    std::string_view view;
    bool is_replaced = false;  ///< So it is spelled as the options spell, not as the file does.
  };

  struct Feature {
    const CsvField* field;
    size_t cell;
    std::optional<CellType> type;
    std::map<std::string_view, std::string_view> replacements;
    const Feature* parallel_to = nullptr;
    DType plain_dtype = DType::kVoid;  ///< The field's, if it is one value and has no rules of its own.
  };

  /// The number in a cell, kept for the other features that read it.
  struct Parsed {
    int64_t row = -1;
    double number = 0;  ///< NaN if it is missing.
  };

  [[nodiscard]] static Text replaced(const Feature& feature, Text text);
  [[nodiscard]] Text text_of(const Feature& feature) const { return replaced(feature, {cells_[feature.cell]}); }
  [[nodiscard]] bool is_missing(const Feature& feature, std::string_view text) const;

  // Each gives nothing for a missing value.
  std::optional<double> number(const Feature& feature, Text text);
  std::optional<double> shared_number(const Feature& feature, Text text);
  [[nodiscard]] std::optional<double> unusual_number(const Feature& feature, Text text) const;
  std::optional<int64_t> integer(const Feature& feature, Text text);

  template <class T>
  void pack_number(const Feature& feature, Text text, Packer& out);
  void pack_string(const Feature& feature, Text text, Packer& out);
  void pack_value(const Feature& feature, Text text, Packer& out);
  template <class T>
  bool pack_bare_real(const Feature& feature, std::string_view text, Packer& out);
  bool pack_bare(const Feature& feature, Packer& out);
  void pack_features(Packer& out);
  void check(const Feature& feature, std::string_view text, std::optional<std::string_view> value) const;

  void pack_feature(const Feature& feature, Packer& out);
  void pack_words(const Feature& feature, Packer& out);
  void pack_list(const Feature& feature, Packer& out);
  void split(const Feature& feature, std::vector<Text>& items);
  void refuse_doubts() const;
  [[noreturn]] void refuse(const Feature& feature, std::string_view text, std::string_view complaint) const;

  const TableReader& table_;
  MissingValues missing_;
  Spellings spellings_;
  bool has_label_;
  std::vector<Feature> features_;

  int64_t row_ = 0;
  std::span<const std::string_view> cells_;
  std::vector<Parsed> parsed_;  // For each cell.
  Tokenizer tokenizer_;
  std::string respelled_;
  std::vector<Text> items_;
  std::vector<Text> partner_items_;
};

/// The table's field that a feature reads, or for one with `sources` what they are called together.
inline const std::string& source_of(const CsvField& field) { return field.source.empty() ? field.name : field.source; }

/// The table's fields that a feature reads.
inline std::span<const std::string> sources_of(const CsvField& field) {
  return field.sources.empty() ? std::span(&source_of(field), 1) : std::span(field.sources);
}

/// Whether "None" or "-" could be one of the feature's values.
inline bool may_hold_words(const CsvField& field, std::optional<CellType> type) {
  return type ? type == CellType::kText : field.dtype == DType::kString;
}

/// The entry of `options.types` for a field of the table.
std::optional<CellType> cell_type_of(const CsvOptions& options, const std::string& source);

}  // namespace reckon
