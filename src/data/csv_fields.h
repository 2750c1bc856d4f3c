// What a table's elements will look like, settled before any is read.
#pragma once

#include "formats/table_reader.h"
#include "reckon/data/csv.h"

namespace reckon {

/// The first of int64, float32 and string, from `dtype` on, that can hold `cell`.
DType widen_to_hold(DType dtype, std::string_view cell);

TableReader::Options reader_options(const CsvOptions& options, bool notices);

/// Infers `options.fields` from `path` if there are none, checks them, and sorts them as the element's tensors will
/// be: by name, with the label last. Returns the element's structure.
Nest settle_fields(const std::string& path, CsvOptions& options);

}  // namespace reckon
