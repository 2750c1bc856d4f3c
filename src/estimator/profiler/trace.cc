// From a recorder's events to Chrome's trace format.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <span>

#include "estimator/profiler/profiling.h"
#include "formats/json_string.h"

namespace reckon {
namespace {

constexpr size_t kMostTraced = 50'000;
constexpr size_t kMostArrows = 25'000;
constexpr size_t kMostInputsTraced = 64;
constexpr size_t kLongestTracedName = 200;
constexpr std::array kCategories{"step",     "Op",   "stage",      "waiting",   "peers",
                                 "start-up", "hook", "checkpoint", "evaluation"};

class TraceWriter {
 public:
  TraceWriter(int64_t origin, const ChromeTraceOptions& options) : origin_(origin), options_(options) {
    json_ = R"({"displayTimeUnit":"ns","traceEvents":[)"
            "\n"
            R"({"name":"process_name","ph":"M","pid":1,"tid":0,"args":{"name":"reckon"}})";
  }

  void add(const TraceEvent& event) {
    const Thread& thread = thread_of(event);
    open(event.name, event.category, 'X', thread, event.start_ns);
    write(R"(,"dur":{:.3f},"args":{{)", 1e-3 * static_cast<double>(event.duration_ns));
    if (!event.node.empty()) {
      json_ += R"("name":)";
      write_name(event.node);
      json_ += R"(,"op":)";
      write_name(event.name);
      if (options_.show_memory) write(R"(,"bytes":{})", event.bytes);
    }
    json_ += "}}";
    if (options_.show_dataflow) draw_arrows(event);
    if (options_.show_memory) count_bytes(event);
  }

  std::string finish() && { return std::move(json_) + "\n]}\n"; }

 private:
  struct Thread {
    size_t number = 0;
    const TraceEvent* step = nullptr;  // The latest.
    int64_t step_bytes = 0;
    std::map<std::string_view, const TraceEvent*> by_node;
  };

  template <class... Args>
  void write(fmt::format_string<Args...> pattern, Args&&... args) {
    fmt::vformat_to(std::back_inserter(json_), pattern.str, fmt::make_format_args(args...));
  }

  void write_name(std::string_view name) { append_json_string(json_, name.substr(0, kLongestTracedName)); }

  void open(std::string_view name, std::string_view category, char phase, const Thread& thread, int64_t time) {
    json_ += ",\n{\"name\":";
    write_name(name);
    json_ += R"(,"cat":)";
    write_name(category);
    write(R"(,"ph":"{}","pid":1,"tid":{},"ts":{:.3f})", phase, thread.number,
          1e-3 * static_cast<double>(time - origin_));
  }

  Thread& thread_of(const TraceEvent& event) {
    const auto [found, is_new] = threads_.try_emplace(event.thread);
    if (is_new) {
      found->second.number = threads_.size();
      write(",\n{{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":1,\"tid\":{},\"args\":{{\"name\":", threads_.size());
      write_name(event.thread);
      json_ += "}}";
    }
    return found->second;
  }

  // Each end of an arrow belongs to the innermost bar at its time.
  void draw_arrows(const TraceEvent& event) {
    Thread& thread = thread_of(event);
    if (event.category == "step") thread.by_node.clear();
    if (event.node.empty()) return;
    for (const std::string& input : event.inputs) {
      const auto found = thread.by_node.find(input);
      if (found == thread.by_node.end() || arrows_ == kMostArrows) continue;
      const TraceEvent& source = *found->second;
      open(input, "dataflow", 's', thread, source.start_ns + std::min<int64_t>(source.duration_ns, 1));
      write(R"(,"id":{}}})", ++arrows_);
      open(input, "dataflow", 'f', thread, event.start_ns + std::min<int64_t>(event.duration_ns, 1));
      write(R"(,"id":{},"bp":"e"}})", arrows_);
    }
    thread.by_node[event.node] = &event;
  }

  void count_bytes(const TraceEvent& event) {
    Thread& thread = thread_of(event);
    if (event.category == "step") {
      thread.step = &event;
      thread.step_bytes = 0;
    } else if (event.bytes == 0 || !thread.step || event.start_ns > thread.step->start_ns + thread.step->duration_ns) {
      return;
    }
    open("results of the step", "memory", 'C', thread, event.start_ns);
    write(R"(,"args":{{"bytes":{}}}}})", thread.step_bytes += event.bytes);
  }

  int64_t origin_;
  ChromeTraceOptions options_;
  std::string json_;
  std::map<std::string_view, Thread> threads_;
  size_t arrows_ = 0;
};

}  // namespace

std::vector<TraceEvent> trace_events(const timing::Recorder& recorder, int64_t since) {
  struct Placed {
    const timing::Event* event;
    size_t thread;
  };
  const std::vector<timing::ThreadEvents> threads = recorder.events(since);
  std::vector<std::string> names;
  std::vector<Placed> all;
  int steppers = 0, helpers = 0;
  for (const auto& [runs_steps, events] : threads) {
    for (const timing::Event& event : events) all.push_back({&event, names.size()});
    const int number = runs_steps ? ++steppers : ++helpers;
    names.push_back(runs_steps && number == 1 ? "steps" : fmt::format("{} {}", runs_steps ? "steps" : "input", number));
  }
  if (all.size() > kMostTraced) {
    const auto end_of = [](const Placed& placed) { return placed.event->start + placed.event->length; };
    std::ranges::nth_element(all, all.begin() + kMostTraced, std::greater(), end_of);
    all.resize(kMostTraced);
  }
  // Of two that start together, the outer one comes first.
  std::ranges::sort(all, {},
                    [](const Placed& placed) { return std::pair(placed.event->start, -placed.event->length); });

  std::vector<TraceEvent> traced;
  traced.reserve(all.size());
  for (const auto& [event, thread] : all) {
    const timing::Label& label = event->activity.label();
    const auto inputs = std::span(label.inputs).first(std::min(label.inputs.size(), kMostInputsTraced));
    traced.push_back({.name = label.name,
                      .category = kCategories.at(static_cast<size_t>(label.kind)),
                      .thread = names[thread],
                      .start_ns = event->start,
                      .duration_ns = event->length,
                      .node = label.node,
                      .inputs = {inputs.begin(), inputs.end()},
                      .bytes = event->bytes});
  }
  return traced;
}

std::string format_chrome_trace(const std::vector<TraceEvent>& events, const ChromeTraceOptions& options) {
  TraceWriter writer(events.empty() ? 0 : events.front().start_ns, options);
  for (const TraceEvent& event : events) writer.add(event);
  return std::move(writer).finish();
}

}  // namespace reckon
