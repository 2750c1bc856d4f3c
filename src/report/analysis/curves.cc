#include "report/analysis/curves.h"

#include <cmath>
#include <ranges>

namespace reckon::report {
namespace {

constexpr double kLeastMove = 1.0 / 200;
constexpr size_t kMostCurvePoints = 2000;

struct Called {
  double negative = 0;
  double positive = 0;

  void add(const ScoreCounts::Level& level) {
    negative += level.negative;
    positive += level.positive;
  }
  [[nodiscard]] double all() const { return negative + positive; }
};

Called call_all(Levels levels) {
  Called called;
  for (const ScoreCounts::Level& level : levels) called.add(level);
  return called;
}

// Lowers the threshold past each score in turn, and leaves out the steps that are too small to see.
Points trace(Levels levels, Points curve, Point (*point_at)(const Called& called, const Called& all)) {
  const Called all = call_all(levels);
  Called called;
  for (const ScoreCounts::Level& level : levels) {
    called.add(level);
    const Point point = point_at(called, all);
    const bool has_moved =
        curve.empty() || std::abs(point.x - curve.back().x) + std::abs(point.y - curve.back().y) >= kLeastMove;
    if ((has_moved && curve.size() < kMostCurvePoints) || &level == &levels.back()) curve.push_back(point);
  }
  return curve;
}

}  // namespace

Points roc_curve(Levels levels) {
  return trace(levels, {{0, 0}}, [](const Called& called, const Called& all) {
    return Point{called.negative / all.negative, called.positive / all.positive};
  });
}

Points precision_recall_curve(Levels levels) {
  Points curve = trace(levels, {}, [](const Called& called, const Called& all) {
    return Point{called.positive / all.positive, called.positive / called.all()};
  });
  curve.insert(curve.begin(), {0, curve.front().y});
  return curve;
}

Points calibration_curve(Levels levels, int groups) {
  const double total = call_all(levels).all();
  Points curve;
  Called group;
  double scores = 0, passed = 0, end = total / groups;
  for (const ScoreCounts::Level& level : levels | std::views::reverse) {
    group.add(level);
    scores += level.score * (level.negative + level.positive);
    if (passed + group.all() < end && &level != &levels.front()) continue;
    if (std::ssize(curve) < groups) curve.push_back({scores / group.all(), group.positive / group.all()});
    passed += group.all();
    end = passed + (total - passed) / static_cast<double>(groups - std::ssize(curve));
    group = {};
    scores = 0;
  }
  return curve;
}

}  // namespace reckon::report
