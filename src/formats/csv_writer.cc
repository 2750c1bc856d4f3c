#include "formats/csv_writer.h"

#include "formats/numbers.h"
#include "formats/utf8.h"

namespace reckon {
namespace {

bool is_formula(std::string_view text) {
  const bool is_plain_number =
      text.find_first_not_of("0123456789+-.eE") == std::string_view::npos && parse_double(text);
  return text.find_first_of("=+-@\t\r") == 0 && !is_plain_number;
}

// Semicolons and tabs count too: some spreadsheets split at them, and what follows could be a formula.
bool needs_quotes(std::string_view text) {
  return text.find_first_of(",;\t\"\r\n") != std::string_view::npos || text.starts_with(' ') || text.ends_with(' ') ||
         text.starts_with(kNoBreakSpace) || text.ends_with(kNoBreakSpace);
}

}  // namespace

void append_csv_cell(std::string& line, std::string_view text) {
  const bool quoted = needs_quotes(text);
  if (quoted) line += '"';
  if (is_formula(text)) line += '\'';
  for (const char byte : text) line.append(byte == '"' ? 2 : 1, byte);
  if (quoted) line += '"';
}

}  // namespace reckon
