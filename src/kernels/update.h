// The optimizers' update rules, as TF 2.15's legacy Keras optimizers have them (g gradient, w weight, η rate).
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <variant>

namespace reckon::kernels {

/// w -= η·g.
struct Sgd {};

/// Slot v. v = μ·v − η·g; w += v, or with `nesterov` w += μ·v − η·g.
/// In TF 1 the slot is without the rate: v = μ·v + g; w -= η·v, or with `nesterov` w -= η·(g + μ·v).
struct Momentum {
  float momentum;
  bool nesterov;
  bool is_v1;
};

/// Slot a. a += g²; w -= η·g / (√a + ε).
struct Adagrad {
  float epsilon;
};

/// Slots a, z. With p = −learning_rate_power: a' = a + g²; z += g + 2·shrinkage·w − (a'ᵖ − aᵖ)·w / η;
/// w = (sign(z)·l1 − z) / ((a'ᵖ + beta) / η + 2·l2) if |z| > l1, else 0.
struct Ftrl {
  float learning_rate_power;
  float l1;
  float l2;
  float l2_shrinkage;
  float beta;
};

/// Slot r, and p if momentum is not 0. r = ρ·r + (1 − ρ)·g². Without momentum w -= η·g / (√r + ε); with it,
/// p = μ·p + η·g / √(r + ε); w -= p. TF 1 has only that second form.
struct RmsProp {
  float rho;
  float momentum;
  float epsilon;
  bool is_v1;
};

/// Slots m, v. m = β₁·m + (1 − β₁)·g; v = β₂·v + (1 − β₂)·g²; w -= η·m / (√v + ε). The caller corrects η for bias.
struct Adam {
  float beta_1;
  float beta_2;
  float epsilon;
};

using Rule = std::variant<Sgd, Momentum, Adagrad, Ftrl, RmsProp, Adam>;

/// A variable's elements and those of its slots, in the order that the rule names them.
struct Trainable {
  float* weights;
  std::array<float*, 2> slots;
};

/// Updates the first gradient.size() elements.
void apply_dense(const Rule& rule, float learning_rate, const Trainable& variable, std::span<const float> gradient);

/// Updates only `rows`, which are distinct and `width` wide. `gradient` holds one row for each, in the same order.
void apply_rows(const Rule& rule, float learning_rate, const Trainable& variable, int64_t width,
                std::span<const int64_t> rows, const float* gradient);

/// Updates one element, in float64. A slot that the rule does not have is not touched.
void apply_one(const Rule& rule, double learning_rate, double gradient, double& weight, double& first_slot,
               double& second_slot);

}  // namespace reckon::kernels
