// The integers and checksums that TF's binary files are made of.
#pragma once

#include <crc32c/crc32c.h>

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace reckon {

/// A running CRC-32C.
class Checksum {
 public:
  Checksum& add(std::string_view bytes) {
    crc_ = crc32c::Extend(crc_, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    return *this;
  }
  Checksum& add(std::unsigned_integral auto word) { return add({reinterpret_cast<const char*>(&word), sizeof(word)}); }

  /// The form that files store, which stays sound for data that holds checksums itself.
  [[nodiscard]] uint32_t masked() const { return std::rotr(crc_, 15) + 0xa282ead8; }

 private:
  uint32_t crc_ = 0;
};

void append_fixed(std::string& out, std::unsigned_integral auto word) {
  out.append(reinterpret_cast<const char*>(&word), sizeof(word));
}

inline void append_varint(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

/// Removes a word from the front of `bytes`. Nothing if they end too soon.
template <std::unsigned_integral Word>
std::optional<Word> take_fixed(std::string_view& bytes) {
  if (bytes.size() < sizeof(Word)) return std::nullopt;
  Word word;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof(word));
  bytes.remove_prefix(sizeof(word));
  return word;
}

inline std::optional<uint64_t> take_varint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = take_fixed<uint8_t>(bytes);
    if (!byte) break;
    number |= uint64_t{*byte & 0x7fU} << shift;
    if (*byte < 0x80) return number;
  }
  return std::nullopt;
}

}  // namespace reckon
