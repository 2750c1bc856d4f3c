// Numbers as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace reckon {

enum DecimalMark : uint8_t { kDecimalPoint, kDecimalComma };

/// The number as parse_double takes it, if the cell is one with this decimal mark. It may have thousands separators,
/// a currency or percent sign, which does not change its value, and a minus in any of its shapes: −5, 5- or (5).
std::optional<std::string> plain_number(std::string_view cell, DecimalMark mark);

}  // namespace reckon
