#include "reckon/ops/stateless.h"

#include <cmath>
#include <limits>

#include "ops/elementwise.h"
#include "ops/families.h"
#include "ops/sizes.h"

namespace reckon {
namespace {

void draw_from_seed(KernelArgs& args) {
  merge_shapes(args.node(), args.input(1).shape(), {2});
  const auto seed = args.input(1).data<int64_t>();
  const RandomStream stream = RandomStream(seed[0]).fork(seed[1]);
  Value& out = args.output(0, as_declared(args.node(), sizes_in(args.node(), args.input(0))));
  Floats::visit(out.dtype(), [&]<class T>(T) {
    constexpr int kDigits = std::numeric_limits<T>::digits;
    uint64_t i = 0;
    for (T& draw : out.mutable_data<T>()) {
      draw = std::ldexp(static_cast<T>(stream.bits(i++) >> (64 - kDigits)), -kDigits);
    }
  });
}

// (sizes, seed), with what is known of the sizes in the attribute "shape".
const OpDef kStatelessUniform{
    .name = "StatelessRandomUniform",
    .infer =
        [](const Node& node) {
          const DType dtype = node.attrs.get<DType>("dtype");
          if (!is_floating(dtype)) node.reject("it makes floats, not {}.", dtype);
          if (node.dtype(1) != DType::kInt64 || !node.shape(1).is_compatible_with({2})) {
            node.reject("the seed must be two integers, not {} {}.", node.dtype(1), node.shape(1));
          }
          return Types{{dtype, node.attrs.get<Shape>("shape")}};
        },
    .kernel = draw_from_seed,
};

}  // namespace

Tensor stateless_uniform(const Sizes& shape, const Tensor& seed, DType dtype) {
  return make_op(kStatelessUniform, {closed_sizes("stateless_uniform", shape), as_indices(seed)},
                 {{"shape", shape.known()}, {"dtype", dtype}});
}

OpList stateless_ops() { return {&kStatelessUniform}; }

}  // namespace reckon
