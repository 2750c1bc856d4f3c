#include "formats/table/legacy_cells.h"

#include <algorithm>

#include "formats/encodings.h"
#include "formats/utf8.h"

namespace reckon {
namespace {

// Windows-1252 passes for UTF-8 by chance, as the end of „Fuß“ does, but hardly twice in a row, or with Ã or â in
// front.
bool has_sure_utf8(std::string_view cell) {
  for (; !cell.empty(); cell.remove_prefix(1)) {
    const size_t length = character_length(cell);
    if (length == 0) continue;
    if (cell[0] == '\xC3' || cell[0] == '\xE2' || (length < cell.size() && character_length(cell.substr(length)) > 0)) {
      return true;
    }
  }
  return false;
}

// A cell of UTF-8 that was cut or pasted into keeps its whole characters.
std::string mended(std::string_view cell) {
  if (!has_sure_utf8(cell)) return from_windows_1252(cell);
  std::string text;
  while (!cell.empty()) {
    const size_t length = character_length(cell);
    text += length > 0 ? std::string(cell.substr(0, length)) : from_windows_1252(cell.substr(0, 1));
    cell.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

}  // namespace

std::span<const std::string_view> LegacyCells::convert(std::span<const std::string_view> cells) {
  cells_.assign(cells.begin(), cells.end());
  texts_.resize(cells.size());
  example_ = {};
  for (size_t i = 0; i < cells.size(); ++i) {
    if (is_utf8(cells[i])) continue;
    texts_[i] = mended(cells[i]);
    // The splitter has dropped any padding but no-break spaces.
    const bool is_padded = cells[i].starts_with('\xA0') || cells[i].ends_with('\xA0');
    cells_[i] = is_padded ? without_padding(texts_[i]) : texts_[i];
    if (example_.empty()) example_ = cells_[i];
  }
  return cells_;
}

}  // namespace reckon
