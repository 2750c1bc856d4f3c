// The turns of a GAN. Python keeps the scopes and the generator's inputs, so its functions are given only tensors.
#include "reckon/gan/gan.h"

#include "casters.h"

namespace reckon::python {
namespace {

using TensorFn = std::function<Tensor(const Tensor&)>;

// Generated data, real data, and the discriminator's outputs for the real and for the generated.
template <class Result>
using ModelReader = std::function<Result(const Tensor&, const Tensor&, const Tensor&, const Tensor&)>;

template <class Result>
std::function<Result(const gan::GANModel&)> of_model(const ModelReader<Result>& read) {
  return [read](const gan::GANModel& model) {
    return read(model.generated_data, model.real_data, model.discriminator_real_outputs,
                model.discriminator_gen_outputs);
  };
}

}  // namespace

void bind_gan(nb::module_& m) {
  m.def("build_gan", [](const Tensor& real_data, Mode mode, const std::function<Tensor()>& generate,
                        const TensorFn& discriminate, const ModelReader<Tensor>& generator_loss,
                        const ModelReader<Tensor>& discriminator_loss, const Optimizer& generator_optimizer,
                        const Optimizer& discriminator_optimizer, const std::tuple<int64_t, int64_t, bool>& steps,
                        const ModelReader<Metrics>& metrics, bool use_loss_summaries) {
    const GANOptions options{
        .generator_fn = [&](const Nest&, Mode) { return generate(); },
        .discriminator_fn = [&](const Tensor& data, const Nest&, Mode) { return discriminate(data); },
        .loss = {of_model(generator_loss), of_model(discriminator_loss)},
        .generator_optimizer = generator_optimizer,
        .discriminator_optimizer = discriminator_optimizer,
        .train_steps = std::make_from_tuple<gan::TrainSteps>(steps),
        .eval_metric_ops_fn = of_model(metrics),
        .image_grid_size = 0,
        .use_loss_summaries = use_loss_summaries};
    const EstimatorSpec spec = gan_model_fn(options)({}, real_data, mode);
    return std::tuple(spec.predictions.tensor(), spec.loss, spec.train_op, spec.eval_metric_ops);
  });
  m.def("gradient_penalties", [](const Tensor& real, const Tensor& generated, const TensorFn& discriminate,
                                 double target, bool one_sided, double epsilon) {
    return gan::gradient_penalties({.generated_data = generated, .real_data = real, .discriminate = discriminate},
                                   {target, one_sided, epsilon});
  });
  m.def("image_grid", gan::image_grid);
}

}  // namespace reckon::python
