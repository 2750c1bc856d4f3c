#include "job/fit/terms_file.h"

#include <charconv>
#include <cstdint>
#include <ranges>

#include "base/files.h"
#include "base/fingerprint.h"
#include "formats/utf8.h"

namespace reckon::job {
namespace {

std::optional<std::string> unescape_term(std::string_view line) {
  std::string term;
  for (size_t at = line.find('\\'); at != std::string_view::npos; at = line.find('\\')) {
    term += line.substr(0, at);
    line.remove_prefix(at + 1);
    uint8_t byte = '\\';
    const bool is_hex = line.size() >= 3 && line[0] == 'x' &&
                        std::from_chars(line.data() + 1, line.data() + 3, byte, 16).ptr == line.data() + 3;
    if (!is_hex && !line.starts_with('\\')) return std::nullopt;
    term += static_cast<char>(byte);
    line.remove_prefix(is_hex ? 3 : 1);
  }
  return term += line;
}

}  // namespace

std::string escape_terms(const Names& terms) {
  std::string text;
  for (const std::string& term : terms) {
    // The line's end shows up a last character that is cut short.
    const bool is_text = find_invalid_utf8(term + '\n') == std::string::npos && !term.starts_with(kByteOrderMark);
    for (const char c : term) {
      if (const auto byte = static_cast<uint8_t>(c); byte < ' ' || (byte > '~' && !is_text)) {
        text += fmt::format("\\x{:02x}", byte);
      } else {
        text.append(c == '\\' ? 2 : 1, c);
      }
    }
    text += '\n';
  }
  return text;
}

Names read_escaped_terms(const std::string& path) {
  const std::string contents = read_file(path);
  std::string_view text = contents;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Names terms;
  for (const auto piece : std::views::split(text.substr(0, text.find_last_not_of("\r\n") + 1), '\n')) {
    std::string_view line(piece.begin(), piece.end());
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::optional<std::string> term = unescape_term(line);
    if (!term) fail(R"({}:{}: a backslash must start \\ or \xHH. Write it twice.)", path, terms.size() + 1);
    terms.push_back(std::move(*term));
  }
  return terms;
}

std::string kept_vocabulary_path(std::string_view contents) {
  return fmt::format("vocabularies/{:016x}.txt", fingerprint64(contents));
}

void check_kept_vocabulary(const std::string& path) {
  constexpr size_t kDigits = 16;
  const std::string name = base_name(path), kept = join_path(base_name(parent_folder(path)), name);
  const bool is_kept = kept.starts_with("vocabularies/") && name.ends_with(".txt") && name.size() == kDigits + 4 &&
                       name.find_first_not_of("0123456789abcdef") == kDigits;
  if (!is_kept) return;
  std::string contents = read_file(path);
  if (kept == kept_vocabulary_path(contents)) return;
  std::erase(contents, '\r');  // A copy by way of Windows may have gained them.
  if (kept == kept_vocabulary_path(contents)) return;
  fail<DataLoss>("{} has changed since training wrote it, so terms would get other ids. Restore it.", path);
}

}  // namespace reckon::job
