#include "estimator/history.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/messages.h"
#include "formats/event_reader.h"

namespace reckon {
namespace {

// " label mean " for "label/Mean".
std::string as_words(const std::string& name) {
  std::string words = " " + name + " ";
  for (char& c : words) {
    const auto byte = static_cast<unsigned char>(c);
    c = std::isalnum(byte) != 0 ? static_cast<char>(std::tolower(byte)) : ' ';
  }
  return words;
}

}  // namespace

History read_history(const std::string& folder) {
  History history;
  for (const std::string& path : event_files(folder)) {
    try {
      read_events(path, [&](const Event& event) {
        for (const Summary::Value& value : event.summary.value) {
          if (value.simple_value) history[event.step][value.tag] = *value.simple_value;
        }
      });
    } catch (const DataLoss& error) {
      warn("{} The evaluations after it are left out.", error.what());
    }
  }
  return history;
}

std::optional<Goal> usual_goal(const std::string& metric) {
  const std::string words = as_words(metric);
  const auto mentions = [&](std::initializer_list<const char*> list) {
    return std::ranges::any_of(list, [&](const char* word) { return words.find(word) != std::string::npos; });
  };
  const bool falls = mentions({" loss ", " error ", " mae ", " mse ", " rmse ", " mape ", " perplexity "});
  const bool rises = mentions({" accuracy ", " acc ", " auc ", " precision ", " recall ", " f1 ", " r2 ", " iou "});
  if (falls == rises) return std::nullopt;
  return falls ? Goal::kMin : Goal::kMax;
}

Goal goal_of(const std::string& metric, std::optional<Goal> given) {
  if (const std::optional<Goal> goal = given ? given : usual_goal(metric)) return *goal;
  fail("The name {} does not say whether that metric should rise or fall. Check it, or set goal to min or max.",
       quote(metric));
}

bool is_better(double value, double other, Goal goal, double margin) {
  if (std::isnan(other)) return !std::isnan(value);
  return goal == Goal::kMin ? value < other - margin : value > other + margin;
}

}  // namespace reckon
