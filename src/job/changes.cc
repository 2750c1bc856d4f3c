#include "job/changes.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>

#include "base/files.h"
#include "formats/numbers.h"
#include "job/probe.h"

namespace reckon::job {
namespace {

constexpr size_t kLongestShownList = 8;
constexpr size_t kLongestShownValue = 40;

std::string show(const Trait& trait) {
  return trait.is_list ? fmt::format("[{}]", list_names(trait.value)) : list_names(trait.value);
}

Names only_in(const Names& these, const Names& those) {
  const std::set<std::string_view> others(those.begin(), those.end());
  Names extra;
  std::ranges::copy_if(these, std::back_inserter(extra), [&](const auto& name) { return !others.contains(name); });
  return extra;
}

std::string describe(const Trait& now, const Trait& then) {
  if (std::max(now.value.size(), then.value.size()) <= kLongestShownList) {
    return fmt::format("it is {}, and was {}", show(now), show(then));
  }
  const Names added = only_in(now.value, then.value), removed = only_in(then.value, now.value);
  if (!added.empty() && !removed.empty()) {
    return fmt::format("it has {} for {}", list_names(added), list_names(removed));
  }
  if (!added.empty()) return fmt::format("it adds {}", list_names(added));
  if (!removed.empty()) return fmt::format("it lacks {}", list_names(removed));
  const auto [is, was] = std::ranges::mismatch(now.value, then.value);
  if (is == now.value.end() || was == then.value.end()) {
    return fmt::format("it has {} items, and had {}", now.value.size(), then.value.size());
  }
  return fmt::format("item {} is {}, and was {}", is - now.value.begin() + 1, quote(*is), quote(*was));
}

std::optional<double> as_number(const Yaml& node) {
  return node.kind == Yaml::Kind::kScalar ? parse_double(node.text) : std::nullopt;
}

bool same_value(const Yaml& a, const Yaml& b) {
  if (a.kind != b.kind) return false;
  if (a.kind == Yaml::Kind::kScalar) return a.text == b.text || (as_number(a) && as_number(a) == as_number(b));
  return std::ranges::equal(a.items, b.items,
                            [](const Yaml& x, const Yaml& y) { return x.key == y.key && same_value(x, y); });
}

void collect_changes(const Yaml& before, const Yaml& after, const std::string& path, Names& changes) {
  const auto has_keys = [](const Yaml& node) {
    return node.kind == Yaml::Kind::kMap || node.kind == Yaml::Kind::kNull;
  };
  if (has_keys(before) && has_keys(after)) {
    std::set<std::string> keys;
    for (const Yaml& entry : before.items) keys.insert(entry.key);
    for (const Yaml& entry : after.items) keys.insert(entry.key);
    const Yaml unset;
    for (const std::string& key : keys) {
      const Yaml *was = before.find(key), *is = after.find(key);
      collect_changes(was ? *was : unset, is ? *is : unset, (path.empty() ? "" : path + ".") + list_names({&key, 1}),
                      changes);
    }
    return;
  }
  const bool is_limit = path == "train.max_steps" || path == "train.epochs";
  if (same_value(before, after) || (is_limit && as_number(before) && as_number(before) < as_number(after))) return;

  const auto show_value = [](const Yaml& node) { return node.kind == Yaml::Kind::kNull ? "unset" : format_flow(node); };
  const std::string values = fmt::format("{} -> {}", show_value(before), show_value(after));
  changes.push_back(values.size() > kLongestShownValue ? path : fmt::format("{} ({})", path, values));
}

bool same_bytes(const std::string& a, const std::string& b) {
  if (has_pipe({a, b})) return false;
  std::ifstream first(a), second(b);
  using Bytes = std::istreambuf_iterator<char>;
  return std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

Names expand(const Names& patterns) {
  Names paths;
  for (const std::string& pattern : patterns) std::ranges::move(glob_files(pattern), std::back_inserter(paths));
  return paths;
}

// Of files that are gone, only the names are left to compare.
bool same_tables(const Names& now, const Names& then) {
  try {
    return now == then || std::ranges::equal(expand(now), expand(then), same_bytes);
  } catch (const NotFound&) {
    return std::ranges::equal(now, then, {}, base_name, base_name);
  }
}

}  // namespace

std::optional<std::string> find_other_eval_rows(const Job& job, const Job& trained) {
  const Rows now = job.data.watched_rows(), then = trained.data.watched_rows();
  if (now.holdout.fraction != then.holdout.fraction || now.holdout.seed != then.holdout.seed) return "data.holdout";
  if (!same_tables(now.files, then.files)) return now.holdout.fraction > 0 ? "data.train" : "data.eval";
  if (job.eval.steps != trained.eval.steps) return "eval.steps";
  if (job.eval.steps && job.eval.batch_size != trained.eval.batch_size) return "eval.batch_size";
  return std::nullopt;
}

std::optional<std::string> find_misfit(const Job& job, const Job& trained, const std::string& model_dir) {
  const Traits &now = job.model.traits, &then = trained.model.traits;
  const auto fits = [](const Trait& wanted, const Trait& had) { return !wanted.counts || wanted.value == had.value; };
  const auto [is, was] = std::ranges::mismatch(now, then, fits);
  if (is == now.end() || was == then.end()) return std::nullopt;
  return fmt::format("{} does not fit the checkpoint in {}: {}.", is->where, model_dir, describe(*is, *was));
}

Names list_changes(const Yaml& before, const Yaml& after) {
  Names changes;
  collect_changes(before, after, "", changes);
  return changes;
}

}  // namespace reckon::job
