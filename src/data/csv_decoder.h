#pragma once

#include <algorithm>
#include <bitset>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/record.h"
#include "formats/table_reader.h"
#include "reckon/data/csv.h"

namespace reckon {

/// Tells which cells mean "missing".
class MissingValues {
 public:
  explicit MissingValues(const std::vector<std::string>& spellings);

  [[nodiscard]] bool contains(std::string_view cell) const {
    return cell.empty() || (first_bytes_[static_cast<unsigned char>(cell[0])] &&
                            std::ranges::find(spellings_, cell) != spellings_.end());
  }

 private:
  const std::vector<std::string>& spellings_;
  std::bitset<256> first_bytes_;
};

/// Turns the rows of one file into packed records.
class CsvDecoder {
 public:
  /// `options.fields` are in the order of the record's tensors, so the label is last. Both arguments must outlive the
  /// decoder. Throws InvalidArgument if the table lacks a field.
  CsvDecoder(const CsvOptions& options, const TableReader& table);

  /// Packs the table's current row, or returns false if it has no label. Throws InvalidArgument for a bad value.
  bool decode(std::string& out);

 private:
  struct Feature {
    const CsvField* field;
    size_t cell;
    std::map<std::string_view, std::string_view> replacements;
    const Feature* parallel_to = nullptr;
  };

  [[nodiscard]] std::string_view text_of(const Feature& feature) const;
  void pack_value(const Feature& feature, std::string_view text, Packer& out) const;
  void pack_list(const Feature& feature, Packer& out);
  void split(const Feature& feature, std::vector<std::string_view>& items) const;
  template <class T>
  T parse(const Feature& feature, std::string_view text) const;
  [[noreturn]] void refuse(const Feature& feature, std::string_view text, std::string_view complaint) const;

  const TableReader& table_;
  MissingValues missing_;
  bool has_label_;
  std::vector<Feature> features_;
  std::vector<std::string_view> items_;
  std::vector<std::string_view> partner_items_;
};

/// The table's field that a feature reads, or for one with `sources` what they are called together.
inline const std::string& source_of(const CsvField& field) { return field.source.empty() ? field.name : field.source; }

/// The table's fields that a feature reads.
inline std::span<const std::string> sources_of(const CsvField& field) {
  return field.sources.empty() ? std::span(&source_of(field), 1) : std::span(field.sources);
}

}  // namespace reckon
