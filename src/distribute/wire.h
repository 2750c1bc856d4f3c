// How messages between tasks are spelled: fields end to end, in little-endian order. A struct takes part by listing
// its fields:
//
//   struct Hello { int64_t rank; std::string name; void fields(auto&& f) { f(rank, name); } };
//
// Arrays are copied once on each side, which is why this is not protobuf. Reading checks every length against the bytes
// that are left, so a message cannot make a task allocate much more than its own size.
#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "tensor/value.h"

namespace reckon::distribute {

static_assert(std::endian::native == std::endian::little);

/// An enum whose values run from 0 up to `kCount`.
template <class T>
concept Counted = std::is_enum_v<T> && requires { T::kCount; };

/// A struct of another layer takes part by an overload of this.
template <class T, class F>
auto list_fields(T& item, F& f) -> decltype(item.fields(f)) {
  item.fields(f);
}

class WireWriter {
 public:
  template <class... T>
  void operator()(const T&... items) {
    (put(items), ...);
  }
  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  void put(const std::string& text);
  void put(const Shape& shape);
  void put(const Value& value);
  void put(DType dtype) { put(static_cast<uint8_t>(dtype)); }

  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <class... T>
  void put(const std::variant<T...>& choice) {
    put(static_cast<uint8_t>(choice.index()));
    std::visit(*this, choice);
  }
  template <class T>
  void put(const T& item) {
    if constexpr (std::is_arithmetic_v<T> || Counted<T>) {
      bytes_.append(reinterpret_cast<const char*>(&item), sizeof item);
    } else if constexpr (!std::is_empty_v<T>) {
      list_fields(const_cast<T&>(item), *this);
    }
  }

  std::string bytes_;
};

/// Throws InvalidArgument for bytes that no WireWriter wrote.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  template <class... T>
  void operator()(T&... items) {
    (get(items), ...);
  }
  void expect_end() const { expect(rest_.empty(), "it has bytes past its end"); }

 private:
  static void expect(bool is_sound, std::string_view fault);
  std::string_view take(uint64_t count);

  template <class T>
  T next() {
    T item{};
    get(item);
    return item;
  }

  void get(bool& flag);
  void get(std::string& text);
  void get(DType& dtype);
  void get(Shape& shape);
  void get(Value& value);

  template <class T>
  void get(std::vector<T>& items) {
    const auto count = next<uint64_t>();
    expect(count <= rest_.size(), "a list is longer than the message");
    items.clear();
    while (items.size() < count) get(items.emplace_back());
  }
  template <class T>
  void get(std::optional<T>& item) {
    item.reset();
    if (next<bool>()) get(*(item = T{}));
  }
  template <class... T>
  void get(std::variant<T...>& choice) {
    const auto index = next<uint8_t>();
    expect(index < sizeof...(T), "it is of an unknown kind");
    uint8_t i = 0;
    ((i++ == index ? get(choice.template emplace<T>()) : void()), ...);
  }
  template <class T>
  void get(T& item) {
    if constexpr (Counted<T>) {
      const auto number = next<std::underlying_type_t<T>>();
      expect(number < static_cast<decltype(number)>(T::kCount), "it has an unknown code");
      item = static_cast<T>(number);
    } else if constexpr (std::is_arithmetic_v<T>) {
      take(sizeof item).copy(reinterpret_cast<char*>(&item), sizeof item);
    } else if constexpr (!std::is_empty_v<T>) {
      list_fields(item, *this);
    }
  }

  std::string_view rest_;
};

template <class... T>
std::string encode(const T&... items) {
  WireWriter writer;
  writer(items...);
  return writer.take();
}

template <class T>
T decode(std::string_view bytes) {
  T item{};
  WireReader reader(bytes);
  reader(item);
  reader.expect_end();
  return item;
}

}  // namespace reckon::distribute
