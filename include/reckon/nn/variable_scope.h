// Variables that are found by name, in the graph that is being built.
#pragma once

#include <string>
#include <string_view>

#include "reckon/graph/graph.h"
#include "reckon/nn/initializers.h"
#include "reckon/ops/variable.h"

namespace reckon {

/// While it lives, the names of new variables and nodes start with `name` and a slash.
class VariableScope {
 public:
  explicit VariableScope(std::string_view name);
  ~VariableScope();
  VariableScope(const VariableScope&) = delete;
  VariableScope& operator=(const VariableScope&) = delete;

  /// `name` if that is not empty. Otherwise the first of "base", "base_1", ... that this scope has not yet given out.
  static std::string name_or_unique(std::string_view name, std::string_view base);

 private:
  GraphState& graph_;
  std::string outer_;
  NameScope name_scope_;
};

struct GetVariableOptions {
  DType dtype = DType::kFloat32;
  Initializer initializer;  ///< Unset: Glorot uniform for floats, zeros otherwise.
  VariableRole role = VariableRole::kTrainable;
};

/// Makes the variable `name` in the current scope. Throws InvalidArgument if it exists.
Variable get_variable(std::string_view name, const Shape& shape, const GetVariableOptions& options = {});

/// The int64 count of training steps, which is made on first use.
Variable global_step();

}  // namespace reckon
