#include "job/warm_start.h"

#include "job/keywords.h"

namespace reckon::job {
namespace {

std::string required_path(const Setting& setting) {
  if (!setting) setting.refuse("is missing. Set it to a path.");
  return setting.path();
}

VocabInfo read_vocab_info(const Setting& setting) {
  setting.allow_keys(
      {"new_vocab", "new_vocab_size", "num_oov_buckets", "old_vocab", "old_vocab_size", "backup_initializer", "axis"});
  return {.new_vocab = required_path(setting["new_vocab"]),
          .new_vocab_size = setting["new_vocab_size"].maybe_integer(-1).value_or(-1),
          .num_oov_buckets = setting["num_oov_buckets"].maybe_integer(0).value_or(0),
          .old_vocab = required_path(setting["old_vocab"]),
          .old_vocab_size = setting["old_vocab_size"].maybe_integer(-1).value_or(-1),
          .backup_initializer = read_initializer(setting["backup_initializer"]),
          .axis = setting["axis"].maybe_integer(0, 1).value_or(0)};
}

}  // namespace

std::optional<WarmStartSettings> read_warm_start(const Setting& setting) {
  if (!setting) return std::nullopt;
  if (!setting.is_map()) return WarmStartSettings{setting.path()};
  setting.allow_keys(
      {"ckpt_to_initialize_from", "vars_to_warm_start", "var_name_to_vocab_info", "var_name_to_prev_var_name"});
  WarmStartSettings settings{required_path(setting["ckpt_to_initialize_from"])};
  if (const Setting chosen = setting["vars_to_warm_start"]) {
    settings.vars_to_warm_start = chosen.is_list() ? VarsToWarmStart(chosen.texts()) : VarsToWarmStart(chosen.text());
  }
  for (const Setting& entry : setting["var_name_to_vocab_info"].entries()) {
    settings.var_name_to_vocab_info[entry.key()] = read_vocab_info(entry);
  }
  for (const Setting& entry : setting["var_name_to_prev_var_name"].entries()) {
    settings.var_name_to_prev_var_name[entry.key()] = entry.text();
  }
  return settings;
}

void make_paths_absolute(Yaml& node, const WarmStartSettings& settings) {
  Yaml& checkpoint = node.is_collection() ? *node.find("ckpt_to_initialize_from") : node;
  checkpoint.text = settings.ckpt_to_initialize_from;
  checkpoint.quoted = true;
  for (const auto& [name, info] : settings.var_name_to_vocab_info) {
    Yaml& entry = *node.find("var_name_to_vocab_info")->find(name);
    entry.set("new_vocab", Yaml::string(info.new_vocab));
    entry.set("old_vocab", Yaml::string(info.old_vocab));
  }
}

}  // namespace reckon::job
