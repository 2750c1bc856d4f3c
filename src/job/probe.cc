#include "job/probe.h"

#include <algorithm>

#include "base/files.h"
#include "base/fingerprint.h"
#include "base/pipes.h"
#include "data/csv_decoder.h"
#include "data/csv_fields.h"
#include "formats/table/rows.h"
#include "formats/utf8.h"

namespace reckon::job {
namespace {

constexpr size_t kLongestKnownLine = 4096;

bool describes_layout(const CsvOptions& options) {
  return !options.names.empty() || options.delimiter || options.skip_rows > 0 || !options.encoding.empty();
}

uint64_t first_line_of(const std::string& path) {
  const std::unique_ptr<ByteReader> file = open_table_bytes(path);
  const std::string_view start = file->peek(kLongestKnownLine).substr(0, kLongestKnownLine);
  return fingerprint64(start.substr(0, start.find_first_of("\r\n")));
}

// Text in another encoding all but never passes for it.
bool is_all_utf8(const std::string& path) {
  const std::unique_ptr<ByteReader> file = open_table_bytes(path);
  for (std::string_view block; !(block = file->peek(kLongestKnownLine)).empty(); file->take(block.size())) {
    if (const size_t end = block.find_last_of("\r\n"); end != std::string_view::npos) block = block.substr(0, end + 1);
    if (!is_utf8(block) || block.find('\0') != std::string_view::npos) return false;
  }
  return true;
}

// The line of the first row, if the file can be read with these options.
std::optional<int64_t> first_good_line(const std::string& path, const CsvOptions& options) {
  try {
    TableReader table(path, reader_options(options, /*notices=*/false));
    std::string packed;
    if (!table.next()) return std::nullopt;
    CsvDecoder(options, table).decode(packed);
    return table.line();
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
}

bool has_header(const std::string& path, const CsvOptions& options) {
  try {
    const TableReader table(path, reader_options(options, /*notices=*/false));
    const auto is_there = [&](const std::string& name) { return table.find(name).has_value(); };
    return std::ranges::all_of(options.fields,
                               [&](const CsvField& field) { return std::ranges::all_of(sources_of(field), is_there); });
  } catch (const InvalidArgument&) {
    return false;
  }
}

}  // namespace

Names existing_files(const Names& patterns) {
  Names paths;
  for (const std::string& pattern : patterns) {
    try {
      std::ranges::move(glob_files(pattern), std::back_inserter(paths));
    } catch (const NotFound&) {
      continue;
    }
  }
  return paths;
}

bool has_pipe(const Names& files) { return std::ranges::any_of(existing_files(files), is_pipe); }

void probe(const Names& files, FunctionRef<Dataset()> dataset) {
  if (has_pipe(files)) return;
  const Quiet quiet;
  std::ignore = dataset().begin();
}

std::set<uint64_t> own_first_lines(const Data& data) {
  std::set<uint64_t> lines = data.first_lines;
  if (data.table.names.empty()) return lines;
  for (const Names& files : {data.train, data.eval}) {
    if (has_pipe(files)) continue;
    std::ranges::transform(existing_files(files), std::inserter(lines, lines.end()), first_line_of);
  }
  return lines;
}

CsvOptions adapt_layout(CsvOptions options, const Data& data, const Names& files) {
  if (data.layout_is_overridden || files == data.train || files == data.eval) return options;
  options.format.reset();
  if (!describes_layout(options)) return options;
  if (files == Names{kStandardInput}) spool_standard_input();
  if (has_pipe(files)) return options;
  Names paths = existing_files(files);
  std::erase_if(paths, [](const std::string& path) { return table_format(path) != TableFormat::kCsv; });
  if (!options.encoding.empty() && std::ranges::all_of(paths, is_all_utf8)) options.encoding.clear();
  const std::set<uint64_t> own = own_first_lines(data);
  if (std::ranges::all_of(paths, [&](const std::string& path) { return own.contains(first_line_of(path)); })) {
    return options;
  }

  const auto finds_headers = [&](const CsvOptions& layout) {
    return layout.names.empty() &&
           std::ranges::all_of(paths, [&](const auto& path) { return has_header(path, layout); });
  };
  CsvOptions whole = options;
  whole.skip_rows = 0;
  CsvOptions by_header = whole;
  by_header.names.clear();
  by_header.delimiter.reset();
  for (const CsvOptions& layout : {options, by_header, whole}) {
    if (finds_headers(layout)) return layout;
  }
  if (options.names.empty()) return options;

  const auto starts_with_data = [&](const std::string& path) {
    const std::optional<int64_t> line = first_good_line(path, whole);
    return line && *line <= options.skip_rows;
  };
  const auto bare = std::ranges::find_if(paths, starts_with_data);
  if (bare == paths.end()) return options;
  if (!std::ranges::all_of(paths, starts_with_data)) {
    fail(
        "{} starts with a row of data, which data.skip_rows would drop, and other files do not. Read them in separate "
        "commands.",
        *bare);
  }
  notice("{} starts with a row of data, so no line is skipped. To skip some all the same, add --set data.skip_rows={}.",
         *bare, options.skip_rows);
  return whole;
}

}  // namespace reckon::job
