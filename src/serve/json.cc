#include "serve/json.h"

#include <algorithm>
#include <charconv>

#include "base/messages.h"
#include "formats/utf8.h"

namespace reckon::serve {

using enum Json::Kind;

/// The zero that ends a std::string stops every loop, so none needs to look for the end.
class JsonParser {
 public:
  JsonParser(std::string& text, std::vector<Json>& values)
      : begin_(text.data()), end_(begin_ + text.size()), at_(begin_), values_(values) {}

  void parse() {
    take(kByteOrderMark);
    skip_space();
    if (at_ == end_) fail("JSON Parse error: The document is empty.");
    value(0);
    if (at_ != end_) refuse("Something follows the document");
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    fail("JSON Parse error: {} at offset: {}{}", fault, at_ - begin_,
         at_ == end_ ? ", where the body ends." : ", before " + quote(rest().substr(0, 20)) + ".");
  }

  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

  bool take(std::string_view word) {
    if (!rest().starts_with(word)) return false;
    at_ += word.size();
    return true;
  }
  bool take(char letter) {
    if (*at_ != letter) return false;
    ++at_;
    return true;
  }
  void skip_space() {
    while (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t') ++at_;
  }

  void add(Json::Kind kind, const char* text, const char* end) {
    Json& added = values_.emplace_back();
    added.text_ = text;
    added.size_ = end - text;
    added.kind_ = kind;
    added.extent_ = 1;
  }

  void value(int depth) {
    skip_space();
    const char* start = at_;
    if (take('"')) {
      string();
    } else if (*at_ == '[' || *at_ == '{') {
      container(depth + 1);
    } else if (take("true") || take("false")) {
      add(kBool, start, at_);
    } else if (take("null")) {
      add(kNull, start, at_);
    } else {
      number();
    }
    skip_space();
  }

  void container(int depth) {
    if (depth > kMostJsonDepth) refuse(fmt::format("Nesting is deeper than the limit of {} levels", kMostJsonDepth));
    const bool is_object = *at_++ == '{';
    const char close = is_object ? '}' : ']';
    const size_t place = values_.size();
    add(is_object ? kObject : kList, at_, at_);
    skip_space();
    if (take(close)) return;
    do {
      if (is_object) key();
      value(depth);
      ++values_[place].size_;
    } while (take(','));
    if (!take(close)) refuse(fmt::format("Expected a comma or {}", close));
    values_[place].extent_ = values_.size() - place;
  }

  void key() {
    skip_space();
    if (!take('"')) refuse("Expected a name in double quotes");
    string();
    skip_space();
    if (!take(':')) refuse("Expected a colon");
  }

  void number() {
    const char* start = at_;
    take('-');
    if (take("NaN") || take("Infinity") || take("Inf")) return add(kReal, start, at_);
    if (!take('0')) digits(at_ == start ? "Expected a value" : "Expected a digit");
    const char* whole_end = at_;
    if (take('.')) digits("Expected a digit");
    if (take('e') || take('E')) {
      if (!take('+')) take('-');
      digits("Expected a digit");
    }
    add(at_ == whole_end ? kInteger : kReal, start, at_);
  }

  void digits(std::string_view fault) {
    const char* start = at_;
    while (*at_ >= '0' && *at_ <= '9') ++at_;
    if (at_ == start) refuse(fault);
  }

  // No escape is shorter than what it stands for, so `out` never passes `at_`.
  void string() {
    char* const start = at_;
    char* out = start;
    while (true) {
      char* const run = at_;
      char* stop = run;
      while (*stop != '"' && *stop != '\\' && static_cast<unsigned char>(*stop) >= ' ') ++stop;
      out = out == run ? stop : std::copy(run, stop, out);
      at_ = stop;
      if (take('"')) return add(kString, start, out);
      if (!take('\\')) refuse(at_ == end_ ? "A string is not closed" : "A control character is not escaped");
      out = take('u') ? encode(code_point(), out) : unescape(out);
    }
  }

  char* unescape(char* out) {
    const size_t which = std::string_view(R"("\/bfnrt)").find(*at_);
    if (which == std::string_view::npos) refuse("There is no such escape");
    ++at_;
    *out = "\"\\/\b\f\n\r\t"[which];
    return out + 1;
  }

  uint32_t code_unit() {
    uint32_t unit = 0;
    if (rest().size() < 4 || std::from_chars(at_, at_ + 4, unit, 16).ptr != at_ + 4) refuse("Expected four hex digits");
    at_ += 4;
    return unit;
  }

  uint32_t code_point() {
    const uint32_t high = code_unit();
    if (high < 0xD800 || high > 0xDFFF) return high;
    const uint32_t low = high < 0xDC00 && take("\\u") ? code_unit() : 0;
    if (low < 0xDC00 || low > 0xDFFF) refuse("Half a surrogate pair ends");
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
  }

  static char* encode(uint32_t point, char* out) {
    const int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *out++ = static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | point >> (6 * more));
    for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) *out++ = static_cast<char>(0x80 | (point >> shift & 0x3F));
    return out;
  }

  char* const begin_;
  char* const end_;
  char* at_;
  std::vector<Json>& values_;
};

JsonDocument::JsonDocument(std::string text) : text_(std::move(text)) {
  values_.reserve(std::min<size_t>(text_.size() / 4 + 1, 1 << 20));
  JsonParser(text_, values_).parse();
}

std::vector<const Json*> Json::item_places() const {
  std::vector<const Json*> places;
  places.reserve(size());
  for (const Json& item : items()) places.push_back(&item);
  return places;
}

const Json* Json::find(std::string_view key) const {
  if (!is(kObject)) return nullptr;
  for (const Json& member : members()) {
    if (member.key() == key) return &member;
  }
  return nullptr;
}

bool Json::is_base64() const { return is(kObject) && size() == 1 && find("b64") && find("b64")->is(kString); }

std::string Json::describe() const {
  constexpr size_t kMostDigits = 40;
  if (is(kString)) return "the string " + quote(text());
  if (is(kList)) return fmt::format("a list of {}", size());
  if (is(kObject)) return is_base64() ? "a b64 string" : "an object";
  return fmt::format("{}{}", text().substr(0, kMostDigits), text().size() > kMostDigits ? "..." : "");
}

}  // namespace reckon::serve
