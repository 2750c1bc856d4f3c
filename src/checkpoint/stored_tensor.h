// Tensors of a checkpoint as initial values. These are ops, so a graph reads them only if it runs its initializers.
#pragma once

#include <string>
#include <string_view>

#include "reckon/checkpoint/checkpoint.h"
#include "reckon/checkpoint/warm_start.h"

namespace reckon {

/// What a stored tensor is for.
struct Destination {
  std::string description;  ///< For errors: "the variable x".
  TensorType type;
};

/// Throws NotFound if there is no tensor `name`, and FailedPrecondition if it has another type.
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
  explicit RestoringScope(bool will_restore);
  ~RestoringScope();
  RestoringScope(const RestoringScope&) = delete;
  RestoringScope& operator=(const RestoringScope&) = delete;

  /// Never true eagerly.
  static bool will_restore();

 private:
  bool outer_;
};

}  // namespace reckon
