// Starting some variables of a model from another model's checkpoint. Call these functions after making the variables.
// In a graph they replace initial values, and the tensors are read only when a Session initializes the variables; in a
// model function they do nothing once the model folder has a checkpoint of its own. Eagerly they assign at once.
//
// They log what they load and what they skip. They throw, and change nothing, for a pattern or name that matches no
// variable (InvalidArgument), a missing tensor (NotFound) and one of another shape or dtype (FailedPrecondition).
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "reckon/ops/variable.h"

namespace reckon {

/// How the rows of a variable move when its vocabulary changes. The files have one term a line.
struct VocabInfo {
  std::string new_vocab;
  int64_t new_vocab_size = -1;  ///< How many of its terms the model uses. -1: all.
  int64_t num_oov_buckets = 0;  ///< The rows after those.
  std::string old_vocab;
  int64_t old_vocab_size = -1;  ///< How many of its terms the checkpoint used. -1: all.
  /// An Initializer for the whole variable. New terms and OOV buckets keep their rows of it. Unset: zeros.
  std::function<Tensor(const Shape&, DType)> backup_initializer;
  int64_t axis = 0;  ///< Along which the terms lie: 1 for the classes in an output layer's kernel.
};

/// Which variables to load. A pattern is a regular expression that must match from the start of "NAME:0", so a name or
/// a scope is one too, and "^(?!logits)" is all but a scope.
struct VarsToWarmStart {
  /// One pattern chooses among the trainable variables only.
  VarsToWarmStart(std::string pattern) : choice(std::move(pattern)) {}
  VarsToWarmStart(const char* pattern) : choice(std::string(pattern)) {}
  /// A list chooses among all that checkpoints hold: batch-norm statistics, optimizer slots and the global step too.
  VarsToWarmStart(std::vector<std::string> patterns) : choice(std::move(patterns)) {}
  VarsToWarmStart(std::initializer_list<std::string> patterns) : choice(std::vector(patterns)) {}
  VarsToWarmStart(Variables variables) : choice(std::move(variables)) {}
  VarsToWarmStart(std::initializer_list<Variable> variables) : choice(Variables(variables)) {}
  /// Only the variables that have a VocabInfo.
  VarsToWarmStart(std::nullopt_t) {}

  std::variant<std::monostate, std::string, std::vector<std::string>, Variables> choice;
};

struct WarmStartSettings {
  std::string ckpt_to_initialize_from;  ///< A checkpoint's prefix, or a folder for its newest one.
  VarsToWarmStart vars_to_warm_start = ".*";
  /// The keys of these two must be among the chosen variables.
  std::map<std::string, VocabInfo> var_name_to_vocab_info;
  std::map<std::string, std::string> var_name_to_prev_var_name;  ///< Their names in the checkpoint, where they differ.
};

struct WarmStartResult {
  std::string checkpoint;  ///< The prefix.
  std::vector<std::string> loaded;
  std::vector<std::string> skipped;  ///< The other variables that checkpoints hold, which keep their initial values.
};

/// Warns if it loads a batch-norm layer without its moving statistics, as the default pattern does.
WarmStartResult warm_start(const WarmStartSettings& settings);

/// From names in a checkpoint to variables. An entry has one of these forms:
///   {"old/kernel", "new/kernel"}    one variable, by its name
///   {"old/kernel", kernel}          or itself
///   {"old/", "new/"}                every variable in a scope, from the tensor with the same name in another
///   {"/", "new/"}                   "/" is the top level, on either side
using AssignmentMap = std::map<std::string, std::variant<std::string, Variable>>;

WarmStartResult init_from_checkpoint(const std::string& checkpoint, const AssignmentMap& assignment_map);

/// For a map to names alone, or to variables alone.
template <class Target>
WarmStartResult init_from_checkpoint(const std::string& checkpoint,
                                     const std::map<std::string, Target>& assignment_map) {
  return init_from_checkpoint(checkpoint, AssignmentMap(assignment_map.begin(), assignment_map.end()));
}

}  // namespace reckon
