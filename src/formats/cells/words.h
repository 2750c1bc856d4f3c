// Free text as a bag of words.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace reckon {

/// What lower case leaves apart, and words do not: Greek's final sigma, and the dot of Turkish İ.
inline constexpr std::pair<std::string_view, std::string_view> kLetterVariants[] = {{"ς", "σ"}, {"i\u0307", "i"}};

/// Cuts text at spaces, punctuation and symbols, and puts it in lower case. Accents stay. An emoji is a word, and so is
/// each character of a script that has no spaces, such as Chinese or Thai.
class Tokenizer {
 public:
  /// In order, with repeats. Valid until the next call.
  std::span<const std::string_view> words(std::string_view text);

  /// The same rules as classes of characters in RE2's syntax: what parts words as a space does, and what is a word by
  /// itself.
  static std::string gap_pattern();
  static std::string loner_pattern();

 private:
  std::string lowered_;
  std::vector<std::string_view> words_;
};

}  // namespace reckon
