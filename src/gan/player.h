#pragma once

#include <functional>
#include <optional>
#include <string>

#include "reckon/nn/optimizer.h"

namespace reckon::gan {

/// The generator or the discriminator, in the graph that is being built.
class Player {
 public:
  struct Call {
    Tensor output;
    Tensors updates;  ///< What the call added to kUpdateOps.
  };

  /// `role` is for messages, and `scope` for variables.
  Player(std::string role, std::string scope, Optimizer optimizer)
      : role_(std::move(role)), scope_(std::move(scope)), optimizer_(std::move(optimizer)) {}

  /// The first call makes the player's variables. Throws InvalidArgument if a later one makes more.
  Call call(const std::function<Tensor()>& network);

  /// `loss` as a scalar, with the penalties on the player's variables.
  [[nodiscard]] Tensor regularized(const Tensor& loss) const;

  [[nodiscard]] Tensor step(const Tensor& loss, const Tensors& updates) const;

 private:
  std::string role_;
  std::string scope_;
  Optimizer optimizer_;
  std::optional<Variables> variables_;
};

}  // namespace reckon::gan
