// Variables that are found by name: in the graph that is being built, or eagerly in a VariableStore.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "reckon/graph/graph.h"
#include "reckon/nn/initializers.h"
#include "reckon/ops/variable.h"

namespace reckon {

class Placement;
struct VariableTable;

/// What `get_variable` does in a scope, and in the scopes within it.
enum class Reuse {
  kInherit,  ///< As in the scope around it. At the top of a graph: makes the variable, which must not exist yet.
  kYes,      ///< Returns the variable, which must exist.
  kAuto,     ///< Returns it if it exists, and else makes it.
};

struct VariableScopeOptions {
  Reuse reuse = Reuse::kInherit;
};

/// While it lives, the names of new variables and nodes start with `name` and a slash. An empty name only sets `reuse`.
/// Layers without a name are numbered anew each time that the scope opens, so calling the same code again under
/// `reuse` finds the same variables.
class VariableScope {
 public:
  explicit VariableScope(std::string_view name, const VariableScopeOptions& options = {});
  ~VariableScope();
  VariableScope(const VariableScope&) = delete;
  VariableScope& operator=(const VariableScope&) = delete;

  /// `name` if that is not empty. Otherwise the first of "base", "base_1", ... that this scope has not yet given out.
  static std::string name_or_unique(std::string_view name, std::string_view base);

 private:
  struct Entry;
  std::unique_ptr<Entry> entry_;
};

/// Gives the penalty for a variable's value, as a scalar.
using Regularizer = std::function<Tensor(const Tensor&)>;

struct GetVariableOptions {
  DType dtype = DType::kFloat32;
  Initializer initializer;  ///< Unset: Glorot uniform for floats, zeros otherwise.
  VariableRole role = VariableRole::kTrainable;
  Regularizer regularizer;  ///< For `losses::get_regularization_loss`.
};

/// Makes or finds the variable `name` in the current scope, as its Reuse says. Throws InvalidArgument if that forbids
/// it, or if the one found has another shape or dtype. Eagerly and without a store, each call makes a new one.
Variable get_variable(std::string_view name, const Shape& shape, const GetVariableOptions& options = {});

/// The int64 count of training steps, which is made on first use. Each graph and VariableStore has one, and so has
/// each thread for eager code outside a store.
Variable global_step();

/// Keeps the variables that eager code makes by name, so that the next call of that code finds them.
///   for (const Nest& batch : dataset) {
///     const VariableStore::Scope in_store(store);
///     optimizer.minimize([&] { return loss(layers::dense(batch.at(0), 1), batch.at(1)); });
///   }
class VariableStore {
 public:
  /// While it lives, eager code on this thread keeps its variables in the store, as under Reuse::kAuto. Layers without
  /// a name are numbered anew in each Scope, so open one for each call of the model.
  class Scope {
   public:
    explicit Scope(const VariableStore& store);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    std::shared_ptr<VariableTable> table_;
    std::unique_ptr<Placement> placement_;
  };

  VariableStore();

  /// In the order of their creation. Copies of a store share them.
  [[nodiscard]] Variables variables() const;
  [[nodiscard]] Variables trainable_variables() const;

 private:
  std::shared_ptr<VariableTable> table_;
};

}  // namespace reckon
