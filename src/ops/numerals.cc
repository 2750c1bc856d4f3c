// Between numbers and their text.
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

// With printf's format in the attribute "format".
const OpDef kAsString{
    .name = "AsString",
    .infer = [](const Node& node) { return Types{{DType::kString, node.shape(0)}}; },
    .kernel =
        [](KernelArgs& args) {
          const Value& x = args.input(0);
          const char* format = args.attrs().get<std::string>("format").c_str();
          Value& out = args.output(0, x.shape());
          std::array<char, size_t{2} * kMostDigits> text;  // The largest double has 309 digits before its point.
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
