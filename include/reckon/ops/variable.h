#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "reckon/graph/tensor.h"

namespace reckon {

class VariableResource;

enum class VariableRole {
  kTrainable,  ///< Optimizers update it, and checkpoints hold it.
  kState,      ///< Checkpoints hold it: the global step, an optimizer's slot, a moving average.
  kSetting,    ///< Checkpoints record it, but it always starts from its initial value: a learning rate.
  kLocal,      ///< No checkpoint holds it: a metric's running total.
};

struct VariableOptions {
  std::string name = "Variable";  ///< In checkpoints. Gets a suffix if the graph or store has a variable of that name.
  VariableRole role = VariableRole::kTrainable;
};

/// A tensor that can change. Copies are the same variable. One made in a graph has a value in each Session of that
/// graph; one made eagerly holds its own.
///
/// Within one run, a read sees the writes that it depends on and no others, and writes to one variable happen in the
/// order in which they were made.
class Variable {
 public:
  /// No variable, as for a layer's member before `build`. Using it throws InvalidArgument.
  Variable() = default;
  /// `initial_value` gives the dtype and the shape, which must be fully known.
  explicit Variable(const Tensor& initial_value, const VariableOptions& options = {});

  [[nodiscard]] bool defined() const { return resource_ != nullptr; }
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] const Shape& shape() const;
  [[nodiscard]] VariableRole role() const;

  [[nodiscard]] Tensor read() const;
  operator Tensor() const { return read(); }
  /// The rows at the integer vector `ids`. The gradient is sparse, so an optimizer touches only those rows.
  [[nodiscard]] Tensor gather_rows(const Tensor& ids) const;

  /// Each returns an op without a value.
  Tensor assign(const Tensor& value) const;
  Tensor assign_add(const Tensor& delta) const;
  Tensor assign_sub(const Tensor& delta) const;
  /// These change the rows at the integer vector `ids`, in order, by one row of `rows` each.
  Tensor scatter_update(const Tensor& ids, const Tensor& rows) const;
  Tensor scatter_add(const Tensor& ids, const Tensor& rows) const;
  Tensor scatter_sub(const Tensor& ids, const Tensor& rows) const;

  /// Opaque outside the library. The constructor is a template so that `Variable(0)` cannot mean a null pointer.
  template <std::same_as<VariableResource> R>
  explicit Variable(std::shared_ptr<R> resource) : resource_(std::move(resource)) {}
  [[nodiscard]] const std::shared_ptr<VariableResource>& resource() const;

 private:
  std::shared_ptr<VariableResource> resource_;
};

using Variables = std::vector<Variable>;

/// Of the graph that is being built or the VariableStore in use, in the order of their creation. Only those are listed
/// whose names start with `scope`.
Variables all_variables(std::string_view scope = "");
/// Those that a checkpoint holds.
Variables global_variables(std::string_view scope = "");
Variables trainable_variables(std::string_view scope = "");

}  // namespace reckon
