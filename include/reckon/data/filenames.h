#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "reckon/graph/nest.h"

namespace reckon {

/// A path or a shell pattern, a list of them, or a string tensor of them. A pattern's matches are sorted.
class Filenames {
 public:
  template <std::convertible_to<std::string> Path>
  Filenames(const Path& path) : tensor_(std::string(path)) {}
  Filenames(const std::vector<std::string>& paths) : tensor_(constant(paths)) {}
  Filenames(std::initializer_list<std::string> paths) : Filenames(std::vector(paths)) {}
  /// A constant, or what `flat_map` or `interleave` gives to its function.
  Filenames(Tensor paths) : tensor_(std::move(paths)) {}
  Filenames(const Nest& paths) : tensor_(paths.tensor()) {}

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }

 private:
  Tensor tensor_;
};

}  // namespace reckon
