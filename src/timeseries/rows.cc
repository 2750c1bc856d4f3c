#include "timeseries/rows.h"

#include <algorithm>
#include <cmath>

#include "base/messages.h"
#include "reckon/ops/array.h"

namespace reckon::timeseries {
namespace {

// Gaps may make a series this many times as long, and in any case as long as the second.
constexpr int64_t kMostStepsPerRow = 20, kStepsAlwaysAllowed = 10'000;

struct PlacedRow {
  int64_t step;
  size_t row;
};

class Arranger {
 public:
  Arranger(const GivenRows& rows, RepeatedTimes repeated)
      : rows_(rows), width_(rows.names.size()), repeated_(repeated) {}

  Series run() && {
    place(rows_with_values());
    const int64_t first = placed_.front().step, steps = placed_.back().step - first + 1;
    tell_of_gaps(steps);
    std::vector<double> values(steps * width_, NAN);
    std::vector<int64_t> sources(steps);
    for (auto begin = placed_.begin(); begin != placed_.end();) {
      const auto end = std::find_if(begin, placed_.end(), [&](const PlacedRow& x) { return x.step != begin->step; });
      merge({begin, end}, std::span(values).subspan((begin->step - first) * width_, width_));
      const int64_t next = end == placed_.end() ? steps : end->step - first;
      std::fill(sources.begin() + begin->step - first, sources.begin() + next, (end - 1)->row);
      begin = end;
    }
    tell_of_repeats();
    Tensors exogenous = rows_.exogenous.flatten();
    for (Tensor& feature : exogenous) feature = gather(feature, constant(sources));
    return {timeline_,
            first,
            rows_.names,
            rows_.time_name,
            constant(values, {steps, std::ssize(rows_.names)}),
            rows_.exogenous.with_tensors(exogenous)};
  }

 private:
  [[nodiscard]] std::span<const double> values_of(size_t row) const {
    return std::span(rows_.values).subspan(row * width_, width_);
  }
  [[nodiscard]] bool is_blank(size_t row) const {
    return std::ranges::all_of(values_of(row), [](double value) { return std::isnan(value); });
  }

  // And the blank rows between them, which have their exogenous features.
  [[nodiscard]] std::vector<size_t> rows_with_values() const {
    double first = INFINITY, last = -first;
    for (size_t row = 0; row < rows_.times.size(); ++row) {
      if (std::ranges::any_of(values_of(row), [](double value) { return std::isinf(value); })) {
        fail("{}: Row {} has an infinite value. Make it NaN, which is a missing one.", rows_.source, row + 1);
      }
      if (is_blank(row)) continue;
      if (!std::isfinite(rows_.times[row])) {
        fail("{}: Row {} has a value and no time. Give it one, or remove it.", rows_.source, row + 1);
      }
      first = std::min(first, rows_.times[row]);
      last = std::max(last, rows_.times[row]);
    }
    if (first > last) fail("{} has no values.", rows_.source);
    std::vector<size_t> kept;
    for (size_t row = 0; row < rows_.times.size(); ++row) {
      if (rows_.times[row] >= first && rows_.times[row] <= last) kept.push_back(row);
    }
    if (const auto later = std::ranges::count_if(rows_.times, [&](double time) { return time > last; })) {
      notice("{}: The series ends at its last value. Rows after that, which have none: {}.", rows_.source, later);
    }
    return kept;
  }

  void place(const std::vector<size_t>& kept) {
    std::vector<double> times(kept.size());
    std::ranges::transform(kept, times.begin(), [&](size_t row) { return rows_.times[row]; });
    timeline_ = rows_.has_dates ? Timeline::of_dates(times) : Timeline::of_numbers(times);
    if (!std::ranges::is_sorted(times)) {
      notice("{}: The times are not in order, so the rows were sorted.", rows_.source);
    }
    const auto is_off = [&](size_t row) { return !timeline_.is_on_step(rows_.times[row]); };
    if (const auto off = std::ranges::find_if(kept, is_off); off != kept.end()) {
      warn("{}: The times are not evenly spaced. {} of {} were moved to the nearest step of {}, first that of row {}.",
           rows_.source, std::ranges::count_if(kept, is_off), kept.size(), timeline_.spacing(), *off + 1);
    }
    for (const size_t row : kept) placed_.push_back({timeline_.step_of(rows_.times[row]), row});
    std::ranges::stable_sort(placed_, {}, &PlacedRow::step);
  }

  void tell_of_gaps(int64_t steps) const {
    int64_t absent = 0, longest = 0, before_longest = 0;
    for (size_t i = 1; i < placed_.size(); ++i) {
      const int64_t gap = std::max<int64_t>(placed_[i].step - placed_[i - 1].step - 1, 0);
      absent += gap;
      if (gap > longest) std::tie(longest, before_longest) = std::pair(gap, placed_[i - 1].step);
    }
    if (absent == 0) return;
    const std::string gaps = fmt::format(
        "{}: The times go in steps of {}, and {} of {} steps have no row. The longest gap is from {} to {}.",
        rows_.source, timeline_.spacing(), absent, steps, timeline_.label(before_longest),
        timeline_.label(before_longest + longest + 1));
    if (steps > std::max(kStepsAlwaysAllowed, kMostStepsPerRow * std::ssize(placed_))) {
      fail("{} That is too many. Mend a time that is wrong, or leave out the rows before the gap.", gaps);
    }
    notice("{} They count as missing values.", gaps);
  }

  void merge(std::span<const PlacedRow> same, std::span<double> merged) {
    if (same.size() > 1 && repeated_ == RepeatedTimes::kRefuse) {
      fail("{}: Rows {} and {} both have the time {}. Remove one, or have repeated times merged.", rows_.source,
           same[0].row + 1, same[1].row + 1, timeline_.label(same[0].step));
    }
    bool differ = false;
    for (size_t column = 0; column < width_; ++column) {
      double sum = 0, count = 0, last = NAN;
      for (const PlacedRow& placed : same) {
        const double value = values_of(placed.row)[column];
        if (std::isnan(value)) continue;
        differ |= count++ > 0 && value != last;
        sum += last = value;
      }
      if (count == 0) continue;
      merged[column] = repeated_ == RepeatedTimes::kSum ? sum : repeated_ == RepeatedTimes::kLast ? last : sum / count;
    }
    if (same.size() > 1) repeats_.push_back(same[0].step);
    repeats_differ_ |= differ;
  }

  void tell_of_repeats() const {
    if (repeats_.empty()) return;
    const std::string repeats =
        fmt::format("{}: The time {} is repeated{}", rows_.source, timeline_.label(repeats_[0]),
                    repeats_.size() > 1 ? fmt::format(", as are {} more", repeats_.size() - 1) : "");
    if (repeated_ == RepeatedTimes::kSum) return notice("{}. The values of each were added.", repeats);
    if (!repeats_differ_) return notice("{}, with the same values. Each counts once.", repeats);
    if (repeated_ == RepeatedTimes::kLast) return notice("{}. The last values of each were kept.", repeats);
    warn("{}, with different values, which were averaged. If the table holds several series, give each a field.",
         repeats);
  }

  const GivenRows& rows_;
  size_t width_;
  RepeatedTimes repeated_;
  Timeline timeline_;
  std::vector<PlacedRow> placed_;
  std::vector<int64_t> repeats_;
  bool repeats_differ_ = false;
};

}  // namespace

Series arrange(const GivenRows& rows, RepeatedTimes repeated) { return Arranger(rows, repeated).run(); }

}  // namespace reckon::timeseries
