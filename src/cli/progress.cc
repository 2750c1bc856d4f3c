#include "cli/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/console.h"

namespace reckon::cli {
namespace {

constexpr std::chrono::milliseconds kTick{100};
constexpr std::chrono::seconds kLineInterval{10};
constexpr double kSmoothing = 0.2;
constexpr size_t kRoomForText = 66;
constexpr size_t kNarrowestBar = 5;
constexpr size_t kWidestBar = 30;

std::string format_duration(double seconds) {
  const int64_t whole = std::llround(std::min(std::ceil(seconds), 1e15));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

void ProgressHook::after_create_session(RunContext& context) {
  next_line_ = Clock::now() + kLineInterval;
  if (context.global_step > 0) print_message(fmt::format("Resuming from step {}.", context.global_step));
}

Due ProgressHook::next_due(const RunContext& context) const {
  return context.steps == 0 ? Due{.step = 1} : Due{.time = Clock::now() + kTick};
}

void ProgressHook::after_run(RunContext& context, const Nest& /*results*/) {
  // The first step's loss is far above the rest, and would linger in the average.
  if (context.steps > 1) loss_ = std::lerp(loss_.value_or(context.loss), context.loss, kSmoothing);

  if (const int width = terminal_width(); width > 0) {
    draw(context, width);
  } else if (Clock::now() >= next_line_) {
    print_message(describe(context));
    next_line_ = Clock::now() + kLineInterval;
  }
}

void ProgressHook::end(RunContext& /*context*/) { clear_status(); }

double ProgressHook::share_done(const RunContext& context) const {
  return std::min(static_cast<double>(context.global_step) / static_cast<double>(*last_step_), 1.0);
}

std::string ProgressHook::describe(const RunContext& context) const {
  const double seconds = std::max(context.seconds, 1e-9);
  std::string figures = fmt::format("step {}  loss {:#.4g}  {:.0f} examples/s", context.global_step,
                                    loss_.value_or(context.loss), static_cast<double>(context.examples) / seconds);
  if (!last_step_) return figures;
  const auto steps_left = static_cast<double>(std::max<int64_t>(*last_step_ - context.global_step, 0));
  return fmt::format("{:3.0f}%  {}  {} left", std::floor(100 * share_done(context)), figures,
                     format_duration(steps_left * seconds / static_cast<double>(context.steps)));
}

void ProgressHook::draw(const RunContext& context, size_t width) const {
  std::string line = describe(context);
  if (last_step_ && width >= kRoomForText + kNarrowestBar) {
    const size_t cells = std::min(width - kRoomForText, kWidestBar);
    const std::string done(static_cast<size_t>(share_done(context) * static_cast<double>(cells)), '=');
    line = fmt::format("[{:{}}] {}", done, cells, line);
  }
  // A line that reaches the last column wraps, and could no longer be redrawn.
  show_status(line.substr(0, width - 1));
}

void show_evaluation(const EvaluateResult& result) {
  std::string line = fmt::format("eval at step {}", result.global_step);
  for (const auto& [name, value] : result.metrics) line += fmt::format("  {} {:#.4g}", name, value);
  print_message(line);
}

}  // namespace reckon::cli
