// The update rules as plain formulas. They train float64 variables, and the tuned kernels are tested against them.
#include <cmath>

#include "kernels/update.h"

namespace reckon::kernels {
namespace {

struct Step {
  double rate;
  double g;
  double& w;
  double& first;
  double& second;

  void operator()(Sgd) const { w -= rate * g; }

  void operator()(Momentum rule) const {
    const double push = rule.is_v1 ? g : -rate * g;
    first = rule.momentum * first + push;
    w += (rule.is_v1 ? -rate : 1) * (rule.nesterov ? rule.momentum * first + push : first);
  }

  void operator()(Adagrad rule) const {
    first += g * g;
    w -= rate * g / (std::sqrt(first) + rule.epsilon);
  }

  void operator()(Ftrl rule) const {
    const double before = std::pow(first, -rule.learning_rate_power);
    first += g * g;
    const double after = std::pow(first, -rule.learning_rate_power);
    second += g + 2 * rule.l2_shrinkage * w - (after - before) * w / rate;
    const double curvature = (after + rule.beta) / rate + 2 * rule.l2;
    w = std::abs(second) > rule.l1 ? (std::copysign(rule.l1, second) - second) / curvature : 0;
  }

  void operator()(RmsProp rule) const {
    first = rule.rho * first + (1 - rule.rho) * g * g;
    if (rule.momentum == 0 && !rule.is_v1) {
      w -= rate * g / (std::sqrt(first) + rule.epsilon);
    } else {
      second = rule.momentum * second + rate * g / std::sqrt(first + rule.epsilon);
      w -= second;
    }
  }

  void operator()(Adam rule) const {
    first = rule.beta_1 * first + (1 - rule.beta_1) * g;
    second = rule.beta_2 * second + (1 - rule.beta_2) * g * g;
    w -= rate * first / (std::sqrt(second) + rule.epsilon);
  }
};

}  // namespace

void apply_one(const Rule& rule, double learning_rate, double gradient, double& weight, double& first_slot,
               double& second_slot) {
  std::visit(Step{learning_rate, gradient, weight, first_slot, second_slot}, rule);
}

}  // namespace reckon::kernels
