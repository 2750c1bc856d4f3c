// What a trainer asks of a variable that a server holds.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/update.h"
#include "tensor/value.h"

namespace reckon::distribute {

enum class Verb : uint8_t {
  kRead,
  kGather,      ///< (ids).
  kCountZeros,  ///< So that a summary of a table need not fetch it.
  kCountRows,   ///< Of a variable that grows.
  kAssign,      ///< (data).
  kAdd,         ///< (data).
  kResize,      ///< (data), the number of rows, all zeros, that a variable that grows is to have.
  kScatter,     ///< (ids, data).
  kScatterAdd,  ///< (ids, data).
  kAdmit,       ///< (ids, data), the inputs of keyed::kAdmit.
  kApply,       ///< (rate, data).
  kApplyRows,   ///< (rate, ids, data), with distinct ids.
  kApplyToAll,  ///< (rate, ids, data), for a rule that also moves the rows whose gradient is 0.
  kCount,
};

constexpr bool writes(Verb verb) { return verb >= Verb::kAssign; }
constexpr bool has_rule(Verb verb) { return verb >= Verb::kApply; }
constexpr bool has_ids(Verb verb) {
  return verb == Verb::kGather || verb == Verb::kScatter || verb == Verb::kScatterAdd || verb == Verb::kAdmit ||
         verb >= Verb::kApplyRows;
}

/// The attributes of an op of ops/keyed/ops.h, as far as it has them.
struct ByKey {
  double fill = 0;
  int64_t min_count = 0;
  int64_t capacity = 0;
  Value fills;

  void fields(auto&& f) { f(fill, min_count, capacity, fills); }
};

struct Access {
  Verb verb = Verb::kRead;
  std::vector<int64_t> variables;  ///< Places in the layout: the variable, and with a rule its slots.
  kernels::Rule rule;
  Value rate;
  Value ids;
  Value data;  ///< With ids, a row for each.
  /// Set if the ids are keys. The variables are then those of the op by key.
  std::optional<ByKey> by_key = std::nullopt;

  void fields(auto&& f) { f(verb, variables, rule, rate, ids, data, by_key); }
};

using Accesses = std::vector<Access>;

void list_fields(kernels::Momentum& rule, auto& f) { f(rule.momentum, rule.nesterov, rule.is_v1); }
void list_fields(kernels::Adagrad& rule, auto& f) { f(rule.epsilon); }
void list_fields(kernels::Ftrl& rule, auto& f) {
  f(rule.learning_rate_power, rule.l1, rule.l2, rule.l2_shrinkage, rule.beta);
}
void list_fields(kernels::RmsProp& rule, auto& f) { f(rule.rho, rule.momentum, rule.epsilon, rule.is_v1); }
void list_fields(kernels::Adam& rule, auto& f) { f(rule.beta_1, rule.beta_2, rule.epsilon); }

}  // namespace reckon::distribute
