// The classes of a classifier whose job lists none.

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "formats/cells/booleans.h"
#include "formats/letters.h"
#include "formats/numbers.h"
#include "graph/node.h"
#include "job/fit/fit.h"
#include "job/fit/record.h"
#include "job/input.h"
#include "job/probe.h"
#include "profile/sketches.h"

namespace reckon::job {
namespace {

constexpr size_t kMostFittedClasses = 20'000;
constexpr size_t kLongestClass = 1024;
constexpr size_t kFewClasses = 50;
constexpr int64_t kLabelsAtOnce = 4096;

std::optional<double> label_number(std::string_view label) {
  std::optional<double> number = parse_double(label);
  if (!number && std::ranges::count(label, ',') == 1) {
    std::string with_point(label);
    std::ranges::replace(with_point, ',', '.');
    number = parse_double(with_point);
  }
  return number && std::isfinite(*number) ? number : std::nullopt;
}

struct Labels {
  profile::TermCounts counts{kMostFittedClasses, kLongestClass};
  int64_t numbers = 0;
  int64_t probabilities = 0;  // Those in [0, 1].

  // The others are few enough for max_bad_rows to pass over.
  [[nodiscard]] bool are_mostly(int64_t count, const Job& job) const {
    const int64_t others = counts.total() - count;
    return others <= job.data.table.max_bad_rows && others < count;
  }
};

// Nothing if the job can do without: its labels are ids of the classes that it has.
std::optional<Labels> count_labels(Job job) {
  job.model.labels = {{.name = job.data.label.front(), .dtype = DType::kString}};
  Labels labels;
  const Quiet quiet;
  try {
    for (const Nest& batch : labelled_rows(job, job.data.train, {}).batch(kLabelsAtOnce)) {
      const Value& values = value_of(batch.at(1).tensor());
      for (int64_t i = 0; i < values.size(); ++i) {
        const std::optional<double> number = label_number(values.string(i));
        labels.counts.add(values.string(i));
        labels.numbers += number ? 1 : 0;
        labels.probabilities += number && *number >= 0 && *number <= 1 ? 1 : 0;
      }
      if (job["model"]["n_classes"] && 2 * labels.numbers > labels.counts.total()) return std::nullopt;
    }
  } catch (const NotFound&) {
    return std::nullopt;  // A checkpoint can be evaluated without the files that it was trained on.
  } catch (const InvalidArgument&) {
    // Training will report a bad row, if it gets that far.
    if (!labels.are_mostly(labels.probabilities, job)) throw;
  }
  return labels.are_mostly(labels.probabilities, job) ? std::nullopt : std::optional(std::move(labels));
}

// Ids start at 0, and leave few out.
std::optional<int64_t> count_class_ids(const Labels& labels, const Job& job) {
  std::set<int64_t> ids;
  int64_t rows = 0;
  for (const auto& label : labels.counts.commonest()) {
    if (const std::optional<int64_t> id = parse_integer(label.value); id >= 0) {
      ids.insert(*id);
      rows += label.count;
    }
  }
  const bool are_ids = labels.are_mostly(rows, job) && ids.size() > 2 && *ids.begin() == 0;
  return are_ids && *ids.rbegin() < 2 * std::ssize(ids) ? std::optional(*ids.rbegin() + 1) : std::nullopt;
}

// As "no", "not spam" and "unpaid" do. Both are in lower case.
bool denies(const std::string& label, const std::string& other) {
  if (const std::optional<bool> truth = parse_boolean(label)) return !*truth;
  const std::string first_word = label.substr(0, label.find_first_of(" -_"));
  if (first_word == "no" || first_word == "not" || first_word == "non" || first_word == "none") return true;
  return std::ranges::any_of(std::array{"no", "not", "non", "un", "in", "dis"},
                             [&](const char* prefix) { return label == prefix + other; });
}

}  // namespace

void sort_classes(Names& classes, const Setting& label) {
  const auto rank = [](const std::string& name) {
    const std::optional<double> number = label_number(name);
    return std::pair(number.value_or(HUGE_VAL), number ? "" : lower_ascii(name));
  };
  std::ranges::sort(classes, {}, [&](const std::string& name) { return std::pair(rank(name), name); });
  if (const auto twin = std::ranges::adjacent_find(classes, {}, rank); twin != classes.end()) {
    label.refuse(
        "has both {0} and {1}, which look like one class. Join them with data.replace: {{{2}: {{{1}: {0}}}}}, or to "
        "keep both, list the classes in model.label_vocabulary.",
        quote(twin[0]), quote(twin[1]), quote(label.texts().front()));
  }
  if (classes.size() != 2 || label_number(classes[1])) return;
  const std::string first = lower_ascii(classes[0]), second = lower_ascii(classes[1]);
  if (denies(second, first) && !denies(first, second)) std::swap(classes[0], classes[1]);
}

Job fit_classes(Job job) {
  const auto* options = std::get_if<ClassifierOptions>(&job.model.head.options);
  if (options == nullptr || !options->label_vocabulary.empty()) return job;
  if (job.data.label.empty() || job.data.train.empty() || has_pipe(job.data.train)) return job;
  const std::optional<Labels> labels = count_labels(job);
  if (!labels) return job;

  const Setting label = job["data"]["label"], n_classes = job["model"]["n_classes"];
  const profile::TermCounts& counts = labels->counts;
  if (!counts.is_exact() || (counts.size() > kFewClasses && std::cmp_less(counts.total(), 2 * counts.size()))) {
    label.refuse(
        "has {}{} different values in {} rows, too many to take for classes. For a quantity, use a regressor; or else "
        "set model.n_classes or model.label_vocabulary.",
        counts.is_exact() ? "" : "over ", counts.is_exact() ? counts.size() : kMostFittedClasses, counts.total());
  }
  if (const std::optional<int64_t> count = count_class_ids(*labels, job)) {
    notice("The labels are the ids of {} classes.", *count);
    record_class_count(job.document, *count);
    return read_job(std::move(job.document));
  }

  Names classes;
  for (auto& [name, count, is_cut] : counts.commonest()) {
    if (is_cut) label.refuse("has a value of over {} bytes, too long for a class: {}.", kLongestClass, quote(name));
    classes.push_back(std::move(name));
  }
  if (classes.size() < 2) {
    label.refuse("is {} in every row of data.train, and a classifier needs two classes.", quote(classes.front()));
  }
  sort_classes(classes, label);
  if (n_classes && options->n_classes != std::ssize(classes)) {
    n_classes.refuse("is {}, but the labels name {} classes: {}. Remove it, or list the classes in label_vocabulary.",
                     *options->n_classes, classes.size(), list_names(classes));
  }
  notice("The classes are {}{}.", list_names(classes), classes.size() == 2 ? "; the second is the positive one" : "");
  record_classes(job.document, classes);
  return read_job(std::move(job.document));
}

}  // namespace reckon::job
