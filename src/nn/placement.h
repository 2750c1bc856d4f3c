// What variable scopes, modules and optimizers share: where new variables go, and how they get their first value.
#pragma once

#include <optional>

#include "graph/variable_table.h"
#include "reckon/nn/variable_scope.h"

namespace reckon {

/// While it lives, `table` is the one in use, and at `place`.
class Placement {
 public:
  Placement(VariableTable& table, VariableTable::Place place)
      : table_(table), outer_place_(std::exchange(table.place, std::move(place))) {
    if (executing_eagerly() && table.keeps_variables) outer_table_ = exchange_eager_table(&table);
  }
  ~Placement() {
    if (outer_table_) exchange_eager_table(*outer_table_);
    table_.place = std::move(outer_place_);
  }
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

 private:
  VariableTable& table_;
  VariableTable::Place outer_place_;
  std::optional<VariableTable*> outer_table_;
};

/// Lets the scopes under `prefix` be numbered anew.
void forget_scopes_in(VariableTable& table, const std::string& prefix);

/// "base", "base_1", ...
std::string numbered(std::string_view base, int number);

/// A new variable in the current scope, whatever its Reuse. Its name gets a suffix if it is taken.
Variable make_variable(std::string_view name, const Shape& shape, const GetVariableOptions& options);

/// The float32 sum of what the variables' regularizers give.
Tensor total_penalty(const Variables& variables);

}  // namespace reckon
