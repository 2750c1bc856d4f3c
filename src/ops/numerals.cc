// Between numbers and their text.
#include <re2/re2.h>

#include <array>
#include <cstdio>
#include <optional>
#include <utility>

#include "formats/numbers.h"
#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/text.h"
#include "reckon/ops/strings.h"

namespace reckon {
namespace {

constexpr int kMostDigits = 500;

template <class T>
std::optional<T> parse_number(std::string_view text) {
  if constexpr (std::same_as<T, float>) {
    return parse_float(text);
  } else if constexpr (std::same_as<T, double>) {
    return parse_double(text);
  } else {
    const std::optional<int64_t> number = parse_integer(text);
    return number && std::in_range<T>(*number) ? std::optional(static_cast<T>(*number)) : std::nullopt;
  }
}

const OpDef kStringToNumber{
    .name = "StringToNumber",
    .infer =
        [](const Node& node) {
          const DType dtype = node.attrs.get<DType>("dtype");
          if (!is_number(dtype)) node.reject("it makes numbers, not {}.", dtype);
          return strings_to(dtype)(node);
        },
    .kernel =
        [](KernelArgs& args) {
          Numbers::visit(args.node().types[0].dtype, [&]<class T>(T) {
            measure_strings(args, [&](std::string_view text) {
              const std::optional<T> number = parse_number<T>(without_white_space(text));
              if (!number) args.node().reject("{} is not a number that {} can hold.", quote(text), kDTypeOf<T>);
              return *number;
            });
          });
        },
};

// Any other format could have printf read an argument that is not there, or write more than the kernel has room for.
Types infer_spelled(const Node& node) {
  static const RE2 for_floats(R"(%[ +\-0#]?\d{0,3}(\.\d{1,3})?[efg])"), for_integers(R"(%[ +\-0#]?\d{0,3}lld)");
  const auto& format = node.attrs.get<std::string>("format");
  const DType dtype = node.dtype(0);
  if (dtype == DType::kString || !RE2::FullMatch(format, is_floating(dtype) ? for_floats : for_integers)) {
    node.reject("{} is not a format for {}.", quote(format), dtype);
  }
  return {{DType::kString, node.shape(0)}};
}

// With printf's format in the attribute "format".
const OpDef kAsString{
    .name = "AsString",
    .infer = infer_spelled,
    .kernel =
        [](KernelArgs& args) {
          const Value& x = args.input(0);
          const char* format = args.attrs().get<std::string>("format").c_str();
          Value& out = args.output(0, x.shape());
          std::array<char, 1400> text;  // A double has up to 309 digits before its point, and the format 999 after it.
          for (int64_t i = 0; i < x.size(); ++i) {
            if (x.dtype() == DType::kBool) {
              out.append_string(x.data<bool>()[i] ? "true" : "false");
              continue;
            }
            const int length =
                is_floating(x.dtype())
                    ? std::snprintf(text.data(), text.size(), format, x.number<double>(i))
                    : std::snprintf(text.data(), text.size(), format, static_cast<long long>(x.number<int64_t>(i)));
            out.append_string({text.data(), static_cast<size_t>(length)});
          }
        },
};

}  // namespace

Tensor string_to_number(const Tensor& strings, DType out_type) {
  return make_op(kStringToNumber, {strings}, {{"dtype", out_type}});
}

Tensor as_string(const Tensor& x, const AsStringOptions& options) {
  const auto& [precision, scientific, shortest, width, flag] = options;
  if (x.dtype() == DType::kVoid) fail("as_string needs a tensor with a value.");
  if (!is_floating(x.dtype()) && (precision >= 0 || scientific || shortest)) {
    fail("as_string: precision, scientific and shortest are for floats, not {}.", x.dtype());
  }
  if (!is_number(x.dtype()) && (width >= 0 || !flag.empty())) {
    fail("as_string: width and fill are for numbers, not {}.", x.dtype());
  }
  if (scientific && shortest) fail("as_string: choose scientific or shortest, not both.");
  if (precision > kMostDigits || width > kMostDigits) {
    fail("as_string: precision and width go up to {}, not {}.", kMostDigits, std::max(precision, width));
  }
  if (flag.size() > 1 || flag.find_first_not_of(" +-0#") != std::string::npos) {
    fail("as_string: fill must be a space, +, -, 0 or #, not {}.", quote(flag));
  }
  if (x.dtype() == DType::kString) return x;

  std::string format = "%" + flag;
  if (width > 0) format += std::to_string(width);
  if (precision >= 0) format += "." + std::to_string(precision);
  format += !is_floating(x.dtype()) ? "lld" : scientific ? "e" : shortest ? "g" : "f";
  return make_op(kAsString, {x}, {{"format", format}});
}

OpList numerals_ops() { return {&kStringToNumber, &kAsString}; }

}  // namespace reckon
