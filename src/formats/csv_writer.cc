#include "formats/csv_writer.h"

#include <algorithm>

#include "formats/numbers.h"
#include "formats/utf8.h"

namespace reckon {
namespace {

bool is_formula(std::string_view text) {
  if (text.substr(0, 1).find_first_of("=+-@\t\r") != 0) return false;
  return text.find_first_not_of("0123456789+-.eE") != std::string_view::npos || !parse_double(text);
}

// Semicolons and tabs count too: some spreadsheets split at them, and what follows could be a formula.
bool needs_quotes(std::string_view text) {
  const auto is_special = [](char c) {
    return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\r' || c == '\n';
  };
  return std::ranges::any_of(text, is_special) || text.starts_with(' ') || text.ends_with(' ') ||
         text.starts_with(kNoBreakSpace) || text.ends_with(kNoBreakSpace);
}

}  // namespace

void append_csv_cell(std::string& line, std::string_view text) {
  const bool quoted = needs_quotes(text);
  if (quoted) line += '"';
  if (is_formula(text)) line += '\'';
  if (!quoted) {
    line += text;
    return;
  }
  for (const char byte : text) line.append(byte == '"' ? 2 : 1, byte);
  line += '"';
}

}  // namespace reckon
