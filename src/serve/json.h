// Reads the JSON of a request. A library's parser will not do: TF Serving's clients write NaN and Infinity, and how a
// number is to be read depends on the input that it turns out to be for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace reckon::serve {

inline constexpr int kMostJsonDepth = 32;

/// A value in a JsonDocument. All of them lie in one array, each before its parts, and an object's keys are strings
/// that lie before their values.
class Json {
 public:
  enum class Kind : uint32_t { kNull, kBool, kInteger, kReal, kString, kList, kObject };

  template <bool HasKeys>
  struct Iterator {
    const Json* place;

    const Json& operator*() const { return place[HasKeys ? 1 : 0]; }
    void operator++() { place = &**this + (**this).extent_; }
    bool operator==(const Iterator&) const = default;
  };
  template <bool HasKeys>
  struct Parts {
    const Json* whole;

    [[nodiscard]] Iterator<HasKeys> begin() const { return {whole + 1}; }
    [[nodiscard]] Iterator<HasKeys> end() const { return {whole + whole->extent_}; }
  };

  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  [[nodiscard]] bool is_number() const { return is(Kind::kInteger) || is(Kind::kReal); }
  /// A string's bytes, or how a number, boolean or null is spelled.
  [[nodiscard]] std::string_view text() const { return {text_, size_}; }
  /// How many items or members it has.
  [[nodiscard]] int64_t size() const { return size_; }

  /// Of a list.
  [[nodiscard]] Parts<false> items() const { return {this}; }
  [[nodiscard]] std::vector<const Json*> item_places() const;
  /// The values of an object, each of which knows its `key`.
  [[nodiscard]] Parts<true> members() const { return {this}; }
  [[nodiscard]] std::string_view key() const { return this[-1].text(); }
  /// Null if this is no object, or has no such member.
  [[nodiscard]] const Json* find(std::string_view key) const;

  /// Whether it is {"b64": "..."}, which stands for a string of any bytes.
  [[nodiscard]] bool is_base64() const;
  /// Whether it is any other object.
  [[nodiscard]] bool has_fields() const { return is(Kind::kObject) && !is_base64(); }

  /// For messages: `the string "a"`, `1.5`, `a list`.
  [[nodiscard]] std::string describe() const;

 private:
  friend class JsonParser;

  const char* text_;
  uint32_t size_;
  Kind kind_ : 3;
  uint32_t extent_ : 29;  // How many values it is made of, itself included.
};

class JsonDocument {
 public:
  /// Throws InvalidArgument, with the offset.
  explicit JsonDocument(std::string text);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  [[nodiscard]] const Json& root() const { return values_.front(); }

 private:
  std::string text_;  // Strings are unescaped where they lie.
  std::vector<Json> values_;
};

}  // namespace reckon::serve
