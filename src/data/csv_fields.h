// What a table's elements will look like, settled before any is read.
#pragma once

#include "formats/table_reader.h"
#include "reckon/data/csv.h"

namespace reckon {

TableReader::Options reader_options(const CsvOptions& options, bool notices);

/// Infers `options.fields` from `path` if there are none, checks them, and sorts them as the element's tensors will
/// be: by name, with the label last. Returns the element's structure.
Nest settle_fields(const std::string& path, CsvOptions& options);

}  // namespace reckon
