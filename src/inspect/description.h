#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "reckon/tensor/shape.h"

namespace reckon::inspect {

struct Fact;

/// What there is to say about a thing, in the order in which to say it. Those in one list have the same facts.
using Description = std::vector<Fact>;
using Descriptions = std::vector<Description>;

struct Fact {
  /// Text may come from a file, and so be any bytes.
  using Content =
      std::variant<std::monostate, int64_t, float, std::string, Shape, std::vector<std::string>, Descriptions>;

  std::string name;
  Content content;
};

/// Finds out from its content what `path` is, and reads all of it. The first fact is "kind"; docs/command.md lists the
/// others. Throws NotFound, DataLoss for damage, and InvalidArgument for a bad row or a file of no known kind.
Description describe(const std::string& path);

}  // namespace reckon::inspect
