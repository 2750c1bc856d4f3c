#include "gan/player.h"

#include "base/messages.h"
#include "reckon/nn/regularizers.h"
#include "reckon/ops/array.h"
#include "reckon/ops/control.h"
#include "reckon/ops/math.h"

namespace reckon::gan {
namespace {

template <class T>
std::vector<T> added_since(size_t count, const std::vector<T>& all) {
  return {all.begin() + static_cast<std::ptrdiff_t>(count), all.end()};
}

}  // namespace

Player::Call Player::call(const std::function<Tensor()>& network) {
  const size_t older_variables = trainable_variables().size(), older_updates = get_collection(kUpdateOps).size();
  const VariableScope scope(scope_, {variables_ ? Reuse::kYes : Reuse::kInherit});
  const Tensor output = network();
  if (!output.defined()) fail("The {}_fn must return a tensor.", role_);

  const Variables made = added_since(older_variables, trainable_variables());
  if (!variables_) {
    variables_ = made;
  } else if (!made.empty()) {
    fail(
        "The {}_fn is called more than once, and made the new variable {} in a later call. Use get_variable or the "
        "layer functions, which find their variables again, or keep layer objects from call to call.",
        role_, quote(made.front().name()));
  }
  return {output, added_since(older_updates, get_collection(kUpdateOps))};
}

Tensor Player::regularized(const Tensor& loss) const {
  if (!loss.defined()) fail("The {}'s loss function must return a tensor.", role_);
  if (!is_floating(loss.dtype()) || (loss.shape().has_rank() && loss.shape().num_elements() != 1)) {
    fail("The {}'s loss must be one float, not {} {}. Reduce it, with reduce_mean for instance.", role_, loss.dtype(),
         loss.shape());
  }
  return reshape(loss, {}) + cast(losses::get_regularization_loss(scope_ + '/'), loss.dtype());
}

Tensor Player::step(const Tensor& loss, const Tensors& updates) const {
  const Gradients gradients = Optimizer::compute_gradients(loss, variables_.value_or(Variables()));
  if (gradients.empty()) {
    fail("The {0}'s loss depends on no trainable variable that the {0}_fn makes, so it cannot be trained.", role_);
  }
  return group({group(updates), optimizer_.apply_gradients(gradients)});
}

}  // namespace reckon::gan
