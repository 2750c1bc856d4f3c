// Tensors of a checkpoint as initial values. These are ops, so a graph reads them only if it runs its initializers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "reckon/checkpoint/checkpoint.h"
#include "reckon/checkpoint/warm_start.h"

namespace reckon {

struct VariableTable;

/// What a stored tensor is for.
struct Destination {
  std::string description;  ///< For errors: "the variable x".
  TensorType type;
  bool is_keyed = false;
};

/// Whether the tensor `name` is the weights of a keyed table, whose rows are in an order that only its keys tell.
bool is_keyed_table(const BundleReader& bundle, const std::string& name);

/// Throws NotFound if there is no tensor `name`, and FailedPrecondition if it has another type or alone is keyed.
Tensor stored_tensor(const CheckpointReader& reader, const std::string& name, const Destination& destination);

/// The same, with its terms moved to their places in a new vocabulary.
Tensor stored_tensor(const CheckpointReader& reader, const std::string& name, const Destination& destination,
                     const VocabInfo& vocab);

/// Whether `tensor` is the result of one of those, in a graph.
bool is_stored_tensor(const Tensor& tensor);

/// Says, while it lives, whether the variables made on this thread will be restored from their model's own checkpoint.
/// If so, a warm start is pointless and does nothing, and the checkpoint that it names may be long gone.
class RestoringScope {
 public:
  /// `checkpoint` is a prefix, or a folder for its newest one.
  RestoringScope(bool will_restore, std::string checkpoint);
  ~RestoringScope();
  RestoringScope(const RestoringScope&) = delete;
  RestoringScope& operator=(const RestoringScope&) = delete;

  /// Never true eagerly.
  static bool will_restore();
  /// What the variables of the graph that is being built will be restored from, or null. It is for what TF 1 and TF 2
  /// name differently, and which takes the name that it has there.
  static const CheckpointReader* checkpoint();
  /// Gives the notice, unless one was given in this scope.
  static void notice_once(const std::string& message);

 private:
  RestoringScope* outer_;
  bool will_restore_;
  std::string path_;
  const VariableTable* table_;
  std::optional<CheckpointReader> reader_;
  bool has_given_notice_ = false;
};

}  // namespace reckon
