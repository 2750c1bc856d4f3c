// Which server holds which variable.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reckon/graph/graph.h"
#include "reckon/ops/variable.h"

namespace reckon::distribute {

struct Place {
  /// Row r of the variable is row r / n of its part on server r % n, which spreads the frequent ids of a vocabulary.
  static constexpr int64_t kPartitioned = -1;

  std::string name;
  DType dtype = DType::kVoid;
  Shape shape;
  int64_t server = 0;
  bool grows = false;  ///< Then `shape` has the 0 rows that it starts with.

  [[nodiscard]] Shape declared_shape() const { return grows ? shape.with(0, Shape::kUnknown) : shape; }
  [[nodiscard]] bool is_partitioned() const { return server == kPartitioned; }
  void fields(auto&& f) { f(name, dtype, shape, server, grows); }
  bool operator==(const Place&) const = default;
};

struct Layout {
  /// It is on server 0, which counts the steps by it.
  static constexpr int64_t kGlobalStep = 0;

  std::vector<Place> places;
  int64_t servers = 1;

  /// The shape of the part of a partitioned variable that a server holds.
  [[nodiscard]] Shape part_shape(const Place& place, int64_t server) const;
  void fields(auto&& f) { f(places, servers); }
  bool operator==(const Layout&) const = default;
};

/// For the graph's global variables. An optimizer's slots stay with their variable. Those that together have 4 MiB or
/// more are partitioned, and the rest go to the emptiest server, the largest first. A keyed table counts with its
/// cap, and stays whole, since one server has to decide which of its rows to evict.
Layout lay_out(const Graph& graph, const Variable& step, int64_t servers);

}  // namespace reckon::distribute
