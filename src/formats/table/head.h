// Tells apart what a file starts with: title lines, a header, the first row of data.
#pragma once

#include <string>
#include <vector>

#include "formats/table/sample.h"
#include "formats/table_reader.h"

namespace reckon {

struct TextLayout {
  char delimiter = ',';
  std::vector<std::string> names;
  bool header_is_unlike_rows = false;  ///< So a row that repeats it is no data.
};

/// Moves the window from the start of the file to its first row of data.
TextLayout pass_head(TextWindow& window, const TableReader::Options& options);

struct TableHead {
  size_t titles = 0;  ///< Rows of the sample to pass over.
  bool has_header = false;
  std::vector<std::string> names;
};

/// For a file that has to name its own fields. Throws InvalidArgument if the header does not suit the rows.
TableHead find_header(const Sample& sample, const TableReader::Options& options, const std::string& path);

/// For a file whose fields `options.layout.names` lists. Throws InvalidArgument if those do not suit the rows.
TableHead find_first_row(const Sample& sample, const TableReader::Options& options, const std::string& path);

}  // namespace reckon
