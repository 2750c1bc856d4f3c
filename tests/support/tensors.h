#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "reckon/reckon.h"

namespace reckon {

inline std::vector<float> floats(const Tensor& tensor) { return tensor.to_vector<float>(); }
inline std::vector<int64_t> ints(const Tensor& tensor) { return tensor.to_vector<int64_t>(); }
inline std::vector<std::string> strings(const Tensor& tensor) { return tensor.to_vector<std::string>(); }

inline auto near(const std::vector<float>& expected, float tolerance = 1e-5F) {
  return testing::Pointwise(testing::FloatNear(tolerance), expected);
}

/// A constant of seeded numbers between `low` and `high`, also while a graph is being built.
Tensor seeded(const Shape& shape, uint64_t seed, DType dtype = DType::kFloat32, double low = -1, double high = 1);

/// A test in which a graph is being built.
class GraphTest : public testing::Test {
 protected:
  /// Initializes any new variables first.
  Nest run(const Nest& fetches, const Feeds& feeds = {}) {
    session.initialize_variables();
    return session.run(fetches, feeds);
  }

  Graph graph;
  Graph::Scope building{graph};
  Session session{graph, {.seed = 1}};
};

}  // namespace reckon
