#include "formats/vocabulary_file.h"

#include <algorithm>

#include "base/files.h"
#include "base/messages.h"
#include "formats/numbers.h"

namespace reckon {

std::vector<std::string> read_vocabulary_file(const std::string& path, const VocabularyFileLayout& layout) {
  const std::string contents = read_file(path);
  if (contents.find('\0') != std::string::npos) fail("{} is not UTF-8 text; it may be UTF-16. Save it as UTF-8.", path);
  std::string_view rest = contents;
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  rest = rest.substr(0, rest.find_last_not_of("\r\n") + 1);
  const char line_end = rest.find('\n') == std::string_view::npos ? '\r' : '\n';

  std::vector<std::string> terms;
  while (!rest.empty() && std::ssize(terms) != layout.size) {
    std::string_view term = rest.substr(0, rest.find(line_end));
    rest.remove_prefix(std::min(term.size() + 1, rest.size()));
    if (term.ends_with('\r')) term.remove_suffix(1);
    if (term.empty()) {
      fail("{}:{}: the line is empty, and each line must be a term. Remove it.", path, terms.size() + 1);
    }
    const std::optional<int64_t> number = layout.are_integers ? parse_integer(term) : std::nullopt;
    if (layout.are_integers && !number) {
      fail("{}:{}: {} is not a whole number. Mend it, or make the column's dtype string.", path, terms.size() + 1,
           quote(term));
    }
    terms.push_back(number ? std::to_string(*number) : std::string(term));
  }
  if (std::ssize(terms) < layout.size) {
    fail("{} has {} terms, fewer than {}, {}. Lower that, or leave it out.", path, terms.size(), layout.size_option,
         *layout.size);
  }
  return terms;
}

}  // namespace reckon
