#include "runtime/passes/narrow_products.h"

#include "ops/defs.h"
#include "support/tensors.h"

namespace reckon {
namespace {

class NarrowProducts : public GraphTest {
 protected:
  // The width of the product that computes these, which must come out as they do without the pass.
  int64_t width_for(const Tensors& fetches) {
    const Passes only = [] {
      Passes passes = Passes::none();
      passes.fuse_dense = true;
      return passes;
    }();
    Session plain(graph, {.passes = Passes::none()}), narrowed(graph, {.passes = only});
    const Tensor joined = concat(fetches, 1);
    EXPECT_THAT(floats(narrowed.run(joined)), near(floats(plain.run(joined))));

    Program program(fetches, {});
    narrow_products(program);
    for (const NodePtr& node : program.nodes()) {
      if (node->is(kMatMul) || node->is(kFusedMatMul)) return node->types[0].shape[1];
    }
    return 0;
  }

  Tensor product = matmul(seeded({5, 7}, 1), seeded({40, 7}, 2), {.transpose_b = true});
};

TEST_F(NarrowProducts, ComputesOnlyTheRangeThatIsRead) {
  EXPECT_EQ(width_for({slice(product, 1, 30, 8), slice(product, 1, 12, 3)}), 26);
  EXPECT_EQ(width_for({slice(product, 1, 39, 1)}), 1);
  EXPECT_EQ(width_for({slice(slice(product, 1, 10, 20), 1, 3, 4)}), 20);
}

TEST_F(NarrowProducts, LeavesAProductThatIsAlsoUsedWhole) {
  EXPECT_EQ(width_for({slice(product, 1, 30, 8), product}), 40);
  EXPECT_EQ(width_for({slice(product, 1, 30, 8), tanh(product)}), 40);
  EXPECT_EQ(width_for({slice(product, 0, 1, 2)}), 40);
}

}  // namespace
}  // namespace reckon
