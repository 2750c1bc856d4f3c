// What CsvDecoder does to the cells of a table, as ops, so that an export does the same to what it is sent.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "job/served_fields.h"

namespace reckon::job {

/// A batch of one field's values, trimmed and replaced, in which all that is missing is spelled in one way.
class Cells {
 public:
  /// `given` is the field's raw input or parsed feature. In integers, `absent_integer` is what it lacks.
  /// `as_numbers` is for the readings to which "None" and the like are missing too.
  Cells(const ServedField& field, const Data& data, const Nest& given, int64_t absent_integer, bool as_numbers);

  /// As csv_dataset would batch it. `partner` has the list that it is parallel to, if any.
  [[nodiscard]] Nest feature(const CsvField& reading, const Cells* partner) const;

 private:
  [[nodiscard]] Tensor is_absent(const Tensor& values) const;
  [[nodiscard]] Tensor clean_text(const Tensor& text, bool replaces) const;
  [[nodiscard]] Tensor clean_numbers(const Tensor& numbers) const;
  [[nodiscard]] RaggedTensor split_text(RaggedTensor cells, char separator) const;
  [[nodiscard]] RaggedTensor clean_number_lists(const RaggedTensor& lists, char separator) const;
  [[nodiscard]] RaggedTensor fill_empty_lists(const RaggedTensor& lists, const Tensor& items) const;
  /// The scalar that this text spells, if it is a number of the kind that was given.
  [[nodiscard]] std::optional<Tensor> number_for(const std::string& text) const;
  [[nodiscard]] RaggedTensor split_words(const RaggedTensor& cells) const;
  [[nodiscard]] Tensor numbers_in(const Tensor& text, DType dtype) const;
  [[nodiscard]] Tensor convert(const Tensor& values, const CsvField& reading) const;

  const ServedField& field_;
  const Data& data_;
  std::optional<CellType> type_;
  std::span<const std::string_view> missing_words_;
  DType dtype_;
  Tensor absent_;
  Nest values_;  // Ragged if they are lists, unless they came as a matrix.
};

}  // namespace reckon::job
