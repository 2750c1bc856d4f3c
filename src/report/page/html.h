// Markup that a user's text cannot break out of. The only markup is that of patterns, which are constants; a string
// that is put into one is escaped.
//
//   Html row = html("<td>{}</td><td>{}</td>", name, html("<b>{:.1f}</b>", value));
#pragma once

#include <fmt/format.h>

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

namespace reckon::report {

/// What an argument of a pattern is formatted as.
template <class T>
using Inserted = std::conditional_t<std::is_arithmetic_v<T>, T, std::string_view>;

class Html {
 public:
  Html() = default;

  /// A byte that is not UTF-8, a control character but the line feed, and a character that is invisible or changes the
  /// direction of writing are shown as escapes, such as \u202e. Text past `most_characters` becomes an ellipsis.
  static Html text(std::string_view text, size_t most_characters = 2000);

  template <class... Args>
  static Html format(fmt::format_string<Inserted<Args>...> pattern, const Args&... args) {
    return fill(pattern.str, piece(args)...);
  }

  /// For a constant with braces, such as a style sheet.
  template <const std::string_view& markup>
  static Html constant() {
    static_assert(!markup.empty());
    return Html(std::string(markup));
  }

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }

  [[nodiscard]] bool empty() const { return markup_.empty(); }
  [[nodiscard]] const std::string& markup() const { return markup_; }

 private:
  explicit Html(std::string markup) : markup_(std::move(markup)) {}

  static std::string_view piece(const Html& fragment) { return fragment.markup_; }
  static std::string piece(std::string_view words) { return text(words).markup_; }
  template <class Number>
    requires std::floating_point<Number> || (std::integral<Number> && sizeof(Number) > 1)
  static Number piece(Number number) {
    return number;
  }

  template <class... Pieces>
  static Html fill(fmt::string_view pattern, const Pieces&... pieces) {
    return Html(fmt::vformat(pattern, fmt::make_format_args(pieces...)));
  }

  std::string markup_;
};

template <class... Args>
Html html(fmt::format_string<Inserted<Args>...> pattern, const Args&... args) {
  return Html::format<Args...>(pattern, args...);
}

/// A name or value of the user's: cut if it is long, and set apart so that its direction does not reach its neighbours.
inline Html user_text(std::string_view text, size_t most_characters = 100) {
  return html("<bdi>{}</bdi>", Html::text(text, most_characters));
}

}  // namespace reckon::report
