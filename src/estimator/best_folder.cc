#include "estimator/best_folder.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <ranges>
#include <sstream>
#include <utility>

#include "base/files.h"
#include "base/messages.h"
#include "base/open_files.h"
#include "checkpoint/damage.h"
#include "checkpoint/folder.h"
#include "estimator/history.h"
#include "estimator/period.h"
#include "formats/checkpoint_list.h"
#include "reckon/checkpoint/tensor_files.h"

namespace reckon {
namespace {

constexpr std::string_view kHeading = "reckon best checkpoints, version ";
constexpr int kRankingVersion = 1;
constexpr std::string_view kFileName = "ranking";

struct Ranking {
  std::string order;  // "min loss"
  std::vector<BestCheckpoint> checkpoints;
};

/// Unlike one from a later version.
class DamagedRanking : public DataLoss {
 public:
  using DataLoss::DataLoss;
};

std::string folder_of(const std::string& model_dir, const std::string& name) {
  return join_path(model_dir, name.empty() ? "best" : "best_" + name);
}

std::string order_of(Goal goal, const std::string& metric) { return (goal == Goal::kMin ? "min " : "max ") + metric; }

std::string ranking_text(const Ranking& ranking) {
  std::string text = fmt::format("{}{}\n{}\n", kHeading, kRankingVersion, ranking.order);
  for (const BestCheckpoint& entry : ranking.checkpoints) {
    text += fmt::format("{} {}\n", entry.global_step, entry.value);
  }
  return text;
}

std::optional<Ranking> read_ranking(const std::string& folder) {
  const std::string path = join_path(folder, kFileName);
  if (!path_exists(path)) return std::nullopt;
  const std::string text = read_file(path);
  std::istringstream lines(text);
  Ranking ranking;
  std::getline(std::getline(lines, ranking.order), ranking.order);
  for (BestCheckpoint entry; lines >> entry.global_step >> entry.value;) {
    entry.path = checkpoint_prefix(folder, entry.global_step);
    ranking.checkpoints.push_back(entry);
  }
  if (ranking_text(ranking) == text) return ranking;
  int version = 0;
  if (text.starts_with(kHeading)) std::istringstream(text.substr(kHeading.size())) >> version;
  constexpr std::string_view kRemedy = "Move its folder away to start a new one.";
  if (version > kRankingVersion) fail<DataLoss>("{} is from a later version of Reckon. {}", path, kRemedy);
  fail<DamagedRanking>("{} is damaged. {}", path, kRemedy);
}

// Best first. The folder's list has them in the other order.
std::vector<std::string> listed_best(const std::string& folder) {
  try {
    const std::vector<std::string> listed = read_checkpoint_list(folder).value_or(CheckpointList()).all;
    std::vector<std::string> prefixes;
    for (const std::string& name : std::views::reverse(listed)) prefixes.push_back(join_path(folder, base_name(name)));
    return prefixes;
  } catch (const DataLoss&) {
    return {};
  }
}

// The first of these is the best checkpoint, or else a warning is due.
struct Candidates {
  std::vector<std::string> prefixes;
  std::optional<std::string> fault;

  bool operator==(const Candidates&) const = default;
};

Candidates candidates_in(const std::string& folder) {
  Candidates found{listed_best(folder)};
  const std::string fault = join_path(folder, kFileName) + " is missing or damaged.";
  try {
    const Ranking ranking = read_ranking(folder).value_or(Ranking());
    if (ranking.checkpoints.empty()) return found.prefixes.empty() ? found : Candidates{found.prefixes, fault};
    found.prefixes.clear();
    for (const BestCheckpoint& entry : ranking.checkpoints) found.prefixes.push_back(entry.path);
  } catch (const DamagedRanking&) {
    found.fault = fault;
  }
  return found;
}

// A checkpoint's files are never changed in place, so a hard link is as good as a copy, and takes no room.
void link_or_copy(const std::string& from, const std::string& to) {
  remove_file(to);
  std::error_code refused;
  std::filesystem::create_hard_link(from, to, refused);
  if (!refused) return;
  InputFile source(from);
  AtomicFile copy(to);
  std::vector<std::byte> block(1 << 20);
  while (const size_t size = source.read(block)) copy.write(std::span(block).first(size));
  copy.commit();
}

void link_checkpoint(const std::string& from, const std::string& to) {
  const std::string name = base_name(from);
  for (const std::string& file : list_folder(parent_folder(from))) {
    if (file.starts_with(name + ".data-")) link_or_copy(from + file.substr(name.size()), to + file.substr(name.size()));
  }
  link_or_copy(from + ".index", to + ".index");
}

}  // namespace

BestFolder::BestFolder(const Estimator& estimator, const std::string& name, const KeepBest& settings)
    : folder_(folder_of(estimator.model_dir(), name)),
      metric_(settings.metric),
      goal_(goal_of(settings.metric, settings.goal)),
      keep_(settings.keep) {
  expect_at_least_one("keep", settings.keep);
  std::optional<Ranking> ranking;
  try {
    ranking = read_ranking(folder_);
  } catch (const DamagedRanking&) {
    if (!rank_again(estimator.eval_dir(name))) throw;
    ranking = read_ranking(folder_);
  }
  if (!ranking) {
    if (list_checkpoints(folder_).empty()) return;
    fail<FailedPrecondition>(
        "{} holds checkpoints that keep_best did not put there, or has lost its file {}. Move it away.", folder_,
        kFileName);
  }
  if (ranking->order != order_of(goal_, metric_)) {
    fail<FailedPrecondition>("{} holds the best checkpoints by {}, not by {}. Move it away to start a new one.",
                             folder_, ranking->order, order_of(goal_, metric_));
  }
  ranked_ = std::move(ranking->checkpoints);
  std::erase_if(ranked_, [](const BestCheckpoint& entry) {
    const std::optional<std::string> damage = find_damage(entry.path);
    if (damage) warn("{} That checkpoint is now in {}.", *damage, set_aside(entry.path));
    return damage.has_value();
  });
}

// From the folder's list, and the evaluations of those steps.
bool BestFolder::rank_again(const std::string& eval_dir) {
  const std::vector<std::string> prefixes = listed_best(folder_);
  for (const auto& [step, metrics] : read_history(eval_dir)) {
    const std::string prefix = checkpoint_prefix(folder_, step);
    if (std::ranges::count(prefixes, prefix) > 0 && metrics.contains(metric_)) {
      ranked_.push_back({prefix, step, metrics.at(metric_)});
    }
  }
  if (prefixes.empty() || ranked_.size() != prefixes.size()) return false;
  std::ranges::stable_sort(ranked_, [&](double a, double b) { return is_better(a, b, goal_); }, &BestCheckpoint::value);
  warn("{} is damaged, and is made again from the evaluations in {}.", join_path(folder_, kFileName), eval_dir);
  commit();
  return true;
}

void BestFolder::offer(const std::string& prefix, int64_t global_step, double value) {
  const BestCheckpoint offered{checkpoint_prefix(folder_, global_step), global_step, value};
  const auto is_offered = [&](const BestCheckpoint& entry) { return entry.global_step == global_step; };
  const bool is_there =
      std::erase_if(ranked_, is_offered) > 0 && read_file(offered.path + ".index") == read_file(prefix + ".index");
  // Another model's checkpoint of this step has to leave before its files are replaced. And a first ranking marks the
  // folder as ours before anything else is in it.
  if (!is_there && (ranked_.empty() || checkpoint_exists(offered.path))) commit();

  const auto comes_after = [&](const BestCheckpoint& entry) {
    return is_better(value, entry.value, goal_) || (value == entry.value && global_step < entry.global_step);
  };
  if (std::isfinite(value)) ranked_.insert(std::ranges::find_if(ranked_, comes_after), offered);
  ranked_.resize(std::min(ranked_.size(), keep_));
  if (!is_there && std::ranges::any_of(ranked_, is_offered)) link_checkpoint(prefix, offered.path);
  commit();
}

void BestFolder::commit() const {
  make_folder(folder_);
  write_file(join_path(folder_, kFileName), ranking_text({order_of(goal_, metric_), ranked_}));
  CheckpointList list;
  list.all.reserve(ranked_.size());
  for (const BestCheckpoint& entry : ranked_) list.all.insert(list.all.begin(), base_name(entry.path));
  if (ranked_.empty()) {
    remove_file(checkpoint_list_path(folder_));
  } else {
    list.latest = list.all.back();
    write_checkpoint_list(folder_, list);
  }
  constexpr std::string_view kStem = "model.ckpt-";
  for (const std::string& file : list_folder(folder_)) {
    const std::string name = file.substr(0, file.find('.', kStem.size()));
    if (!file.starts_with(kStem) || std::ranges::count(list.all, name) > 0) continue;
    remove_checkpoint(join_path(folder_, name));
    remove_file(join_path(folder_, file));
  }
}

std::vector<BestCheckpoint> best_checkpoints(const std::string& model_dir, const std::string& name) {
  std::vector<BestCheckpoint> ranked = read_ranking(folder_of(model_dir, name)).value_or(Ranking()).checkpoints;
  std::erase_if(ranked, [](const BestCheckpoint& entry) { return !checkpoint_exists(entry.path); });
  return ranked;
}

std::optional<std::string> best_whole_checkpoint(const std::string& model_dir) {
  const std::string folder = folder_of(model_dir, "");
  for (Candidates found = candidates_in(folder);;) {
    std::optional<std::string> fault = found.fault, whole;
    for (const std::string& prefix : found.prefixes) {
      const std::optional<std::string> damage = find_damage(prefix);
      if (!damage) {
        whole = prefix;
        break;
      }
      if (!fault) fault = damage;
    }
    if (!fault) return whole;
    // A trainer may have replaced them meanwhile.
    if (const Candidates before = std::exchange(found, candidates_in(folder)); before != found) continue;
    warn_of_fallback(*fault, whole.value_or("the newest whole checkpoint of " + model_dir));
    return whole;
  }
}

}  // namespace reckon
