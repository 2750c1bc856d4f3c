#include "formats/cells/written_numbers.h"

#include "formats/cells/scanner.h"

namespace reckon {
namespace {

constexpr std::string_view kMinusSigns[] = {"-", "−", "–"};
constexpr std::string_view kUnitSigns[] = {"$", "€", "£", "¥", "%", "₹",  "₩",  "₽",
                                           "₺", "₪", "₫", "₱", "฿", "r$", "us$"};
// A space must part these from the digits, or an id such as CAD001 would be a number.
constexpr std::string_view kUnitWords[] = {"usd", "eur", "gbp", "chf", "jpy", "cny", "inr", "cad",
                                           "aud", "kr.", "kr",  "zł",  "kč",  "rs.", "rs"};
constexpr std::string_view kApostrophes[] = {"'", "’"};

// What stands around the digits.
struct Trimmings {
  int signs = 0;
  int units = 0;
  bool is_negative = false;

  void take(CellScanner& in, bool is_before) {
    while (!in.is_done() && !in.sees_digit()) {
      const bool follows_space = in.take_spaces();
      if (in.take_any(kMinusSigns)) {
        ++signs;
        is_negative = true;
      } else if (is_before && in.take('+')) {
        ++signs;
      } else if (in.take_any(kUnitSigns)) {
        ++units;
      } else if (CellScanner on = in; on.take_any(kUnitWords) && (is_before ? on.take_spaces() : follows_space)) {
        ++units;
        in = on;
      } else {
        return;
      }
    }
  }
};

bool take_group_separator(CellScanner& in, DecimalMark mark) {
  return in.take(mark == kDecimalPoint ? ',' : '.') || in.take_any(kApostrophes) || in.take_any(kCellSpaces);
}

// 1234567, 1,234,567 or as in India 12,34,567.
bool take_whole_part(CellScanner& in, DecimalMark mark, std::string& out) {
  const std::string_view first = in.take_digits();
  out += first;
  CellScanner on = in;
  if (first.empty() || !take_group_separator(on, mark) || !on.sees_digit()) return true;
  const std::string_view separator = in.rest().substr(0, in.rest().size() - on.rest().size());

  for (size_t inner_size = 0;;) {
    const std::string_view group = on.take_digits();
    out += group;
    in = on;
    if (!on.take(separator) || !on.sees_digit()) {
      return group.size() == 3 && first[0] != '0' && first.size() <= (inner_size == 2 ? 2 : 3);
    }
    if (inner_size == 0) inner_size = group.size() == 2 && separator == "," ? 2 : 3;
    if (group.size() != inner_size) return false;
  }
}

void take_fraction(CellScanner& in, DecimalMark mark, std::string& out) {
  CellScanner on = in;
  if (!on.take(mark == kDecimalPoint ? '.' : ',')) return;
  if (on.sees_digit()) {
    out.append(".").append(on.take_digits());
  } else if (!on.take("--") && !on.take_any(kMinusSigns) && mark == kDecimalComma) {  // A price of 12,- is whole.
    return;
  }
  in = on;
}

void take_exponent(CellScanner& in, std::string& out) {
  CellScanner on = in;
  if (!on.take("e")) return;
  const bool is_negative = !on.take('+') && on.take_any(kMinusSigns);
  if (!on.sees_digit()) return;
  out.append(is_negative ? "e-" : "e").append(on.take_digits());
  in = on;
}

}  // namespace

std::optional<std::string> plain_number(std::string_view cell, DecimalMark mark) {
  CellScanner in(cell);
  Trimmings trimmings;
  trimmings.take(in, /*is_before=*/true);
  // Accountants write nought as "$ -".
  if (in.is_done() && trimmings.is_negative && trimmings.signs == 1 && trimmings.units == 1) return "0";
  const bool has_brackets = in.take('(');
  if (has_brackets) trimmings.take(in, /*is_before=*/true);

  std::string number;
  if (!take_whole_part(in, mark, number)) return std::nullopt;
  take_fraction(in, mark, number);
  if (number.empty()) return std::nullopt;
  take_exponent(in, number);

  trimmings.take(in, /*is_before=*/false);
  if (has_brackets && !in.take(')')) return std::nullopt;
  trimmings.take(in, /*is_before=*/false);
  if (!in.is_done() || trimmings.units > 1 || trimmings.signs > (has_brackets ? 0 : 1)) return std::nullopt;
  return has_brackets || trimmings.is_negative ? "-" + number : number;
}

}  // namespace reckon
