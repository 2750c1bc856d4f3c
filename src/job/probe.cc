#include "job/probe.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/files.h"
#include "base/fingerprint.h"
#include "data/csv_decoder.h"
#include "data/csv_fields.h"

namespace reckon::job {
namespace {

// Without those that are gone.
Names expand_globs(const Names& patterns) {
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

bool can_read_twice(const Names& paths) {
  return std::ranges::all_of(paths, [](const std::string& path) { return std::filesystem::is_regular_file(path); });
}

uint64_t first_line_of(const std::string& path) {
  std::string line(4096, '\0');
  std::ifstream(path).read(line.data(), std::ssize(line));
  return fingerprint64(line.substr(0, line.find_first_of("\r\n")));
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

bool has_pipe(const Names& files) { return !can_read_twice(expand_globs(files)); }

void probe(const Names& files, FunctionRef<Dataset()> dataset) {
  if (has_pipe(files)) return;
  const Quiet quiet;
  std::ignore = dataset().begin();
}

std::set<uint64_t> own_first_lines(const Data& data) {
  std::set<uint64_t> lines = data.first_lines;
  if (data.table.names.empty()) return lines;
  Names own = expand_globs(data.train);
  std::ranges::move(expand_globs(data.eval), std::back_inserter(own));
  if (can_read_twice(own)) std::ranges::transform(own, std::inserter(lines, lines.end()), first_line_of);
  return lines;
}

CsvOptions adapt_layout(CsvOptions options, const Data& data, const Names& files) {
  const Names paths = expand_globs(files);
  if (options.names.empty() || data.layout_is_overridden || !can_read_twice(paths)) return options;
  if (files == data.train || files == data.eval) return options;
  const std::set<uint64_t> own = own_first_lines(data);
  if (std::ranges::all_of(paths, [&](const std::string& path) { return own.contains(first_line_of(path)); })) {
    return options;
  }

  CsvOptions whole = options;
  whole.skip_rows = 0;
  CsvOptions by_header = whole;
  by_header.names.clear();
  by_header.delimiter.reset();
  if (std::ranges::all_of(paths, [&](const std::string& path) { return has_header(path, by_header); })) {
    return by_header;
  }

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
