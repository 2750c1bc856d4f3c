// Optimizers and their learning rates.
#include "reckon/nn/optimizers.h"

#include "casters.h"
#include "reckon/nn/binding.h"
#include "reckon/nn/more_optimizers.h"
#include "reckon/nn/schedules.h"
#include "reckon/nn/v1_optimizers.h"
#include "scope.h"

namespace reckon::python {
namespace {

using Rate = const LearningRate&;
using Name = const std::string&;

// A function that takes the fields of `Options` in their order.
template <class Kind, class Options, class... Fields>
void def_optimizer(nb::module_& m, const char* name) {
  m.def(name, [](Rate rate, Fields... fields) { return Optimizer(Kind(Options{rate, fields...})); });
}

template <class Kind>
void def_adam(nb::module_& m, const char* name) {
  def_optimizer<Kind, AdamOptions, double, double, double>(m, name);
}

void bind_keras_rules(nb::module_& m) {
  def_optimizer<SGD, SGDOptions, double, bool>(m, "sgd");
  def_optimizer<Adagrad, AdagradOptions, double, double>(m, "adagrad");
  def_optimizer<Adadelta, AdadeltaOptions, double, double>(m, "adadelta");
  def_optimizer<Ftrl, FtrlOptions, double, double, double, double, double, double>(m, "ftrl");
  def_optimizer<RMSprop, RMSpropOptions, double, double, double>(m, "rmsprop");
  def_optimizer<CenteredRMSprop, RMSpropOptions, double, double, double>(m, "centered_rmsprop");
  def_adam<Adam>(m, "adam");
  def_adam<Adamax>(m, "adamax");
  def_adam<AMSGrad>(m, "amsgrad");
  def_adam<Nadam>(m, "nadam");
}

void bind_v1_rules(nb::module_& m) {
  def_optimizer<v1::GradientDescentOptimizer, v1::GradientDescentOptions>(m, "v1_gradient_descent");
  def_optimizer<v1::MomentumOptimizer, v1::MomentumOptions, double, Name, bool>(m, "v1_momentum");
  def_optimizer<v1::AdagradOptimizer, v1::AdagradOptions, double, Name>(m, "v1_adagrad");
  def_optimizer<v1::AdadeltaOptimizer, v1::AdadeltaOptions, double, double, Name>(m, "v1_adadelta");
  def_optimizer<v1::FtrlOptimizer, v1::FtrlOptions, double, double, double, double, Name, double, double>(m, "v1_ftrl");
  def_optimizer<v1::RMSPropOptimizer, v1::RMSPropOptions, double, double, double, Name>(m, "v1_rmsprop");
  def_optimizer<v1::CenteredRMSPropOptimizer, v1::RMSPropOptions, double, double, double, Name>(m,
                                                                                                "v1_centered_rmsprop");
  def_optimizer<v1::AdamOptimizer, v1::AdamOptions, double, double, double, Name>(m, "v1_adam");
  def_optimizer<v1::LazyAdamOptimizer, v1::AdamOptions, double, double, double, Name>(m, "v1_lazy_adam");
  def_optimizer<v1::ProximalGradientDescentOptimizer, v1::ProximalGradientDescentOptions, double, double>(
      m, "v1_proximal_gradient_descent");
  def_optimizer<v1::ProximalAdagradOptimizer, v1::ProximalAdagradOptions, double, double, double, Name>(
      m, "v1_proximal_adagrad");
}

// Each gives the share of the first rate that is left at `progress`, which is step / decay_steps.
void bind_schedules(nb::module_& m) {
  m.def("exponential_decay", [](const Tensor& progress, double decay_rate, bool staircase) {
    return exponential_decay(1, 1, decay_rate, {staircase})(progress);
  });
  m.def("inverse_time_decay", [](const Tensor& progress, double decay_rate, bool staircase) {
    return inverse_time_decay(1, 1, decay_rate, {staircase})(progress);
  });
  m.def("polynomial_decay", [](const Tensor& progress, double power, bool cycle) {
    return polynomial_decay(1, 1, {0, power, cycle})(progress);
  });
  m.def("cosine_decay", [](const Tensor& progress, double alpha) { return cosine_decay(1, 1, {alpha})(progress); });
  m.def("cosine_decay_restarts", [](const Tensor& progress, double t_mul, double m_mul, double alpha) {
    return cosine_decay_restarts(1, 1, {t_mul, m_mul, alpha})(progress);
  });
}

}  // namespace

void bind_optimizers(nb::module_& m) {
  nb::class_<LearningRate>(m, "LearningRate")
      .def_static("of_tensor", [](const Tensor& rate) { return LearningRate(rate); })
      .def_static("of_schedule", [](const Schedule& schedule) { return LearningRate(schedule); });

  nb::class_<Optimizer>(m, "Optimizer")
      .def("apply_gradients", &Optimizer::apply_gradients, "gradients"_a, "global_step"_a.none())
      .def("get_slot", &Optimizer::get_slot)
      .def("variables", &Optimizer::variables);
  m.def("optimizer_prefix", OpenScope::of<binding::OptimizerPrefix, const std::string&>);
  m.def("delegating_optimizer",
        [](const DelegatingOptimizer::ApplyGradients& apply) { return Optimizer(DelegatingOptimizer(apply)); });

  bind_keras_rules(m);
  bind_v1_rules(m);
  bind_schedules(m);
}

}  // namespace reckon::python
