#include <algorithm>
#include <limits>

#include "ops/checks.h"
#include "ops/families.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

// C++ leaves a float outside an integer's range undefined. It becomes the lowest integer, as on x86 and so in TF.
template <class To, class From>
To convert(From x) {
  if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
    constexpr auto kLowest = std::numeric_limits<To>::lowest();
    constexpr auto kEnd = static_cast<From>(std::numeric_limits<To>::max()) + 1;
    if (!(x >= static_cast<From>(kLowest) && x < kEnd)) return kLowest;
  }
  return static_cast<To>(x);
}

const OpDef kCast{
    .name = "Cast",
    .infer =
        [](const Node& node) {
          const DType to = node.attrs.get<DType>("dtype");
          for (const DType dtype : {node.dtype(0), to}) {
            if (!is_number(dtype) && dtype != DType::kBool) node.reject("{} cannot become {}.", node.dtype(0), to);
          }
          return Types{{to, node.shape(0)}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value& x = args.input(0);
          Value& out = args.output(0, x.shape());
          visit_type(x.dtype(), [&]<class From>(From) {
            visit_type(out.dtype(), [&]<class To>(To) {
              std::ranges::transform(x.data<From>(), out.mutable_data<To>().begin(),
                                     [](From v) { return convert<To>(v); });
            });
          });
        },
    .gradient = [](const GradArgs& args) { return Tensors{cast(args.upstream(), args.input(0).dtype())}; },
};

}  // namespace

Tensor cast(const Tensor& x, DType dtype) {
  const Tensor adapted = adapt_literal(x, dtype);
  return adapted.dtype() == dtype ? adapted : make_op(kCast, {x}, {{"dtype", dtype}});
}

OpList cast_ops() { return {&kCast}; }

}  // namespace reckon
