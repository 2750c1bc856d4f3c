// A profile in words.
#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "base/messages.h"
#include "reckon/estimator/profiler.h"

namespace reckon {
namespace {

using TimeEntry = TimeProfile::Entry;
using TimeEntries = std::vector<TimeEntry>;

constexpr size_t kOpsShown = 12;
constexpr size_t kOthersShown = 5;
constexpr size_t kStagesShown = 40;
constexpr size_t kLongestNode = 56;
constexpr double kShareWorthAdvice = 0.2;
constexpr double kQuickOpSeconds = 3e-6;

std::string format_time(double seconds) {
  if (seconds >= 99.95) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  if (seconds >= 0.9995e-3) return fmt::format("{:.3g} ms", 1e3 * seconds);
  return seconds >= 0.9995e-6 ? fmt::format("{:.3g} us", 1e6 * seconds) : fmt::format("{:.0f} ns", 1e9 * seconds);
}

double percent_of(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

// Safe for a terminal. The end of a long name says more than its scopes do.
std::string shown_name(std::string_view name) {
  const size_t cut = name.size() > kLongestNode ? name.size() - kLongestNode : 0;
  const std::string quoted = fmt::format("{:?}", name.substr(cut));
  return (cut > 0 ? "..." : "") + quoted.substr(1, quoted.size() - 2);
}

double seconds_in(std::span<const TimeEntry> entries) {
  return std::accumulate(entries.begin(), entries.end(), 0.0,
                         [](double sum, const TimeEntry& entry) { return sum + entry.seconds; });
}

int64_t count_in(std::span<const TimeEntry> entries) {
  return std::accumulate(entries.begin(), entries.end(), int64_t{0},
                         [](int64_t sum, const TimeEntry& entry) { return sum + entry.count; });
}

// Each keeps the name of its slowest node.
TimeEntries grouped_by_op(const TimeEntries& nodes) {
  TimeEntries ops;
  for (const TimeEntry& node : nodes) {
    const auto op = std::ranges::find(ops, node.name, &TimeEntry::name);
    if (op == ops.end()) {
      ops.push_back(node);
    } else {
      op->count += node.count;
      op->seconds += node.seconds;
    }
  }
  std::ranges::stable_sort(ops, std::greater(), &TimeEntry::seconds);
  return ops;
}

TimeEntries parts_of_time(const TimeProfile& profile) {
  TimeEntries parts;
  for (const auto& [name, seconds] : {std::pair{"compute", profile.compute},
                                      {"reading input", profile.reading},
                                      {"waiting for input", profile.waiting},
                                      {"other processes", profile.peers},
                                      {"hooks", profile.hooks},
                                      {"checkpoints", profile.checkpoints},
                                      {"evaluation", profile.evaluation},
                                      {"start-up", profile.start_up}}) {
    if (seconds > 0 || parts.size() < 3) parts.push_back({.name = name, .seconds = seconds});
  }
  return parts;
}

struct TimeTable {
  std::string_view title;
  std::string_view counted = {};  // Empty for no such column.
  std::string_view nodes = {};
  size_t most_rows = kStagesShown;

  [[nodiscard]] std::string of(TimeEntries rows, int64_t steps) const {
    if (rows.empty()) return "";
    const double whole = seconds_in(rows);
    if (rows.size() > most_rows + 1) {
      const auto rest = std::span(rows).subspan(most_rows);
      rows[most_rows] = {fmt::format("{} more", rest.size()), "", count_in(rest), seconds_in(rest)};
      rows.resize(most_rows + 1);
    }
    std::string text = "\n" + line(title, "time", "share", "a step", counted, nodes);
    for (const TimeEntry& row : rows) {
      text += line("  " + shown_name(row.name), format_time(row.seconds),
                   fmt::format("{:.1f}%", percent_of(row.seconds, whole)),
                   format_time(row.seconds / static_cast<double>(steps)),
                   counted.empty() ? "" : std::to_string(row.count), shown_name(row.node));
    }
    return text;
  }

  template <class... Cells>
  static std::string line(const Cells&... cells) {
    std::string text = fmt::format("{:30} {:>9} {:>7} {:>9} {:>10}  {}", cells...);
    text.erase(text.find_last_not_of(' ') + 1);
    return text + '\n';
  }
};

std::string_view advice_on_stage(std::string_view stage) {
  static const std::map<std::string_view, std::string_view> advice{
      {"map", "Give it num_parallel_calls, apply it after batch, or cache its results."},
      {"parallel map", "Apply it after batch, cache its results, or use more cores."},
      {"filter", "Filter the files once, or cache the results."},
      {"from_generator", "Let it yield whole batches, or cache them."},
      {"shuffle", "Try a smaller buffer."},
      {"interleave", "Give it num_parallel_calls."},
      {"work ahead", "That is the model's work on its features, such as hashing. Try fewer crosses, or more cores."}};
  const auto found = advice.find(stage);
  return found != advice.end() ? found->second : "Read fewer fields, cache the batches, or use more cores or workers.";
}

std::string advice_on_ops(const TimeProfile& profile, const TimeEntry& slowest) {
  if (profile.compute < kQuickOpSeconds * static_cast<double>(count_in(profile.ops))) {
    return "The ops are many and small, so try a larger batch.";
  }
  const auto is_a = [&](std::string_view word) { return slowest.name.find(word) != std::string::npos; };
  if (is_a("MatMul") || is_a("Conv") || is_a("Einsum")) return "Try narrower layers, more cores or a GPU.";
  if (is_a("Lookup") || is_a("Update") || is_a("Sparse")) return "Try narrower embeddings, or fewer columns.";
  if (is_a("Apply")) return "Updates cost the same with any batch, so try a larger one.";
  if (is_a("HostCallback")) return "That is your own function. Write it in ops, or move it into the input.";
  return "Try a smaller model, or more cores.";
}

std::string verdict_on(const TimeProfile& profile, double whole) {
  const double input = percent_of(profile.reading + profile.waiting, whole);
  const double compute = percent_of(profile.compute, whole);
  const TimeProfile::Limit limit = profile.limit();
  if (limit == TimeProfile::Limit::kPeers) {
    return fmt::format(
        "The other processes are the limit: {:.0f}% of the time, against {:.0f}% for compute and {:.0f}% for input.\n"
        "Try a larger batch or more servers, and see whether another trainer is slower.\n",
        percent_of(profile.peers, whole), compute, input);
  }
  if (limit == TimeProfile::Limit::kInput) {
    std::string text = fmt::format("Input is the limit: the steps spend {:.0f}% of the time on it.\n", input);
    if (profile.stages.empty()) return text;
    const TimeEntry& slowest = *std::ranges::max_element(profile.stages, {}, &TimeEntry::seconds);
    return text + fmt::format("The slowest stage is {}. {}\n", shown_name(slowest.name), advice_on_stage(slowest.name));
  }
  std::string text =
      fmt::format("Compute is the limit: {:.0f}% of the time, against {:.0f}% for input.\n", compute, input);
  if (profile.ops.empty()) return text;
  const TimeEntry slowest = grouped_by_op(profile.ops).front();
  return text + fmt::format("The slowest op is {}. {}\n", shown_name(slowest.name), advice_on_ops(profile, slowest));
}

std::string advice_between_steps(const TimeProfile& profile, double whole) {
  std::string text;
  for (const auto& [seconds, what, advice] :
       {std::tuple{profile.hooks, "Hooks take", "Run them less often"},
        {profile.checkpoints, "Checkpoints take", "Save less often"},
        {profile.evaluation, "Evaluation takes", "Evaluate less often, or less"}}) {
    if (seconds <= kShareWorthAdvice * whole) continue;
    text += fmt::format("{} {:.0f}% of the time. {}, unless the run was just short.\n", what,
                        percent_of(seconds, whole), advice);
  }
  return text;
}

}  // namespace

std::string TimeProfile::summary() const {
  if (steps == 0) return "No step ran, so there is no profile.";
  const TimeEntries parts = parts_of_time(*this);
  const double whole = seconds_in(parts);
  std::string text = fmt::format("Profile of {} step{}, in {}\n", steps, steps == 1 ? "" : "s", format_time(whole));
  text += TimeTable{"The thread of the steps"}.of(parts, steps);
  text += TimeTable{"Input stages, on all threads", "elements"}.of(stages, steps);
  text += TimeTable{"Ops in those stages", "runs", "slowest node", kOthersShown}.of(grouped_by_op(input_ops), steps);
  text += TimeTable{"Ops of the step", "runs", "slowest node", kOpsShown}.of(grouped_by_op(ops), steps);
  text += TimeTable{"Hooks", "runs", "", kOthersShown}.of(each_hook, steps);
  text += "\n" + verdict_on(*this, whole) + advice_between_steps(*this, whole);
  if (!trace_path.empty()) text += fmt::format("Open {} at ui.perfetto.dev to see the trace.\n", trace_path);
  text.pop_back();
  return text;
}

}  // namespace reckon
