#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "graph/node.h"

namespace reckon {

/// About how much memory they take, found without visiting each string.
size_t rough_bytes(const Values& values);

/// One element on its way between stages, in whichever of two forms its last stage had: a Value for each tensor, or
/// all of them packed into one string. A row of a table is born packed and stays so until it is batched, so a shuffle
/// buffer costs about as much memory as the text, and moving a row is one swap.
///
/// Packed, each tensor is its rank and sizes, unless its type fixes them, and then its elements.
class Record {
 public:
  /// Both convert if need be. A caller may swap the contents away.
  Values& values(const Types& types);
  std::string& packed(const Types& types);

  /// For a stage to fill with a new element. The old contents are there to be reused.
  Values& fill_values() {
    is_packed_ = false;
    return values_;
  }
  std::string& fill_packed() {
    is_packed_ = true;
    packed_.clear();
    return packed_;
  }

  [[nodiscard]] size_t rough_bytes() const { return is_packed_ ? packed_.size() : reckon::rough_bytes(values_); }

 private:
  bool is_packed_ = false;
  Values values_;
  std::string packed_;
};

/// Appends to `out`, which has its right size once the packer is gone.
class Packer {
 public:
  explicit Packer(std::string& out) : out_(out), next_(out.data() + out.size()), end_(next_) {}
  ~Packer() { out_.resize(next_ - out_.data()); }
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;

  template <class T>
  void number(T value) {
    std::memcpy(claim(sizeof(T)), &value, sizeof(T));
  }
  void string(std::string_view text) {
    if (!std::in_range<uint32_t>(text.size())) fail("A string of {} bytes is too long for a dataset.", text.size());
    number(static_cast<uint32_t>(text.size()));
    copy_text(text, claim(text.size()));
  }
  void shape(const TensorType& type, const Shape& actual);
  void elements(const Value& value, int64_t first, int64_t count);

 private:
  // Most cells are a word or two long, and for those a call of memcpy costs more than the copy.
  static void copy_text(std::string_view text, char* to) {
    constexpr size_t kWord = 8;
    if (text.size() < kWord || text.size() > 2 * kWord) return void(text.copy(to, text.size()));
    std::memcpy(to, text.data(), kWord);
    std::memcpy(to + text.size() - kWord, text.data() + text.size() - kWord, kWord);
  }
  char* claim(size_t bytes) {
    if (std::cmp_less(end_ - next_, bytes)) grow(bytes);
    return std::exchange(next_, next_ + bytes);
  }
  void grow(size_t bytes);

  std::string& out_;
  char* next_;
  char* end_;
};

class Unpacker {
 public:
  explicit Unpacker(const std::string& packed) : next_(packed.data()) {}

  template <class T>
  T number() {
    T value;
    std::memcpy(&value, take(sizeof(T)), sizeof(T));
    return value;
  }
  std::string_view string() {
    const auto length = number<uint32_t>();
    return {take(length), length};
  }
  Shape shape(const TensorType& type);
  /// Fills `count` elements of `out`, from `first` on.
  void elements(Value& out, int64_t first, int64_t count) {
    if (out.dtype() == DType::kString) {
      for (int64_t i = 0; i < count; ++i) out.append_string(string());
    } else {
      const size_t width = size_of(out.dtype());
      std::memcpy(out.mutable_bytes().data() + first * width, take(count * width), count * width);
    }
  }

 private:
  const char* take(size_t bytes) { return std::exchange(next_, next_ + bytes); }

  const char* next_;
};

}  // namespace reckon
