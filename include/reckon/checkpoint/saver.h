#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "reckon/ops/variable.h"
#include "reckon/runtime/session.h"

namespace reckon {

/// Variables by the names that they have in a checkpoint: their own, or those of a map.
///   VarList own = {w, b};
///   VarList renamed = {{"old/kernel", w}, {"old/bias", b}};
class VarList {
 public:
  /// Not set, which differs from an empty list.
  VarList() = default;
  /// Throws InvalidArgument if two variables would have one name.
  VarList(std::initializer_list<std::pair<std::string, Variable>> variables);
  VarList(const Variables& variables);
  VarList(std::initializer_list<Variable> variables) : VarList(Variables(variables)) {}
  VarList(std::map<std::string, Variable> variables) : by_name_(std::move(variables)) {}

  [[nodiscard]] bool is_set() const { return by_name_.has_value(); }
  [[nodiscard]] const std::map<std::string, Variable>& by_name() const { return by_name_.value(); }

 private:
  void add(const std::string& name, const Variable& variable);

  std::optional<std::map<std::string, Variable>> by_name_;
};

struct SaverOptions {
  /// Unset: `global_variables()`, at the time when the Saver is made.
  VarList var_list;
  /// How many checkpoints of one `save_path` stay, counting those of earlier runs. 0: all.
  int64_t max_to_keep = 5;
  /// Of the checkpoints that `max_to_keep` would delete, one in so many hours stays for good.
  std::optional<double> keep_checkpoint_every_n_hours = std::nullopt;
};

struct SaverSaveOptions {
  /// An integer, which goes after the path: "model-100".
  std::variant<std::monostate, int64_t, Variable, Tensor> global_step;
};

/// Writes variables to checkpoints in TF's format, and reads them back. The calls that take a Session are for the
/// variables of its graph, and the others for eager ones. Copies are the same saver.
///   const Saver saver({.var_list = {w, b, step}, .max_to_keep = 2});
///   if (const auto newest = latest_checkpoint("fit")) saver.restore(*newest);
///   saver.save("fit/line", {.global_step = step});
class Saver {
 public:
  explicit Saver(const SaverOptions& options = {});

  /// Makes the folder if need be, and returns the prefix of the checkpoint, which is now the folder's newest. Wherever
  /// a save is interrupted, the checkpoints of other steps stay whole.
  std::string save(const Session& session, const std::string& save_path, const SaverSaveOptions& options = {}) const;
  std::string save(const std::string& save_path, const SaverSaveOptions& options = {}) const;

  /// `checkpoint` is a prefix, or a folder for its newest one. The variables need not be initialized first. Either all
  /// of them change or none does: throws FailedPrecondition if one is missing or has another shape or dtype.
  void restore(const Session& session, const std::string& checkpoint) const;
  void restore(const std::string& checkpoint) const;

  /// The checkpoints that are left of the last `save_path`, oldest first, but for those that stay for good.
  [[nodiscard]] std::vector<std::string> last_checkpoints() const;

  [[nodiscard]] const std::map<std::string, Variable>& var_list() const;
  [[nodiscard]] const SaverOptions& options() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace reckon
