// What is predicted: the task, and how the label is read.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/cells/booleans.h"
#include "formats/letters.h"
#include "formats/numbers.h"
#include "job/fit/fit.h"
#include "job/infer/infer.h"
#include "job/probe.h"

namespace reckon::job {
namespace {

using profile::Kind;

constexpr int64_t kMostNumberedClasses = 20;
constexpr int64_t kMostInferredClasses = 1000;
constexpr int64_t kLabelsToReconcile = 100'000;

Names terms_of(const profile::Field& field) {
  Names terms;
  for (const profile::Count& term : field.commonest) terms.push_back(term.value);
  if (field.kind == Kind::kNumber) std::ranges::sort(terms, {}, parse_double);
  if (field.kind == Kind::kBoolean) std::ranges::sort(terms, {}, parse_boolean);
  return terms;
}

bool is_numeric(const profile::Field& field) { return field.kind == Kind::kNumber || field.kind == Kind::kBoolean; }

Target regression_on(const profile::Field& label, const std::string& path) {
  const std::string name = quote(label.name);
  if (!is_numeric(label)) {
    fail("A regression needs numbers, and the label {} of {} has values such as {}. {}", name, path,
         quote(label.commonest.front().value), label.mixture.value_or("Make the task classification."));
  }
  if (label.fewest_values != label.most_values) {
    fail("The label {} of {} has lists of {} to {} numbers. Give each row equally many.", name, path,
         label.fewest_values, label.most_values);
  }
  return {Task::kRegression, label.most_values,
          fmt::format("{} runs from {:.4g} to {:.4g}", name, label.numbers.min, label.numbers.max)};
}

Target classification_of(const profile::Field& label, int64_t rows, const std::string& path) {
  const std::string name = quote(label.name);
  if (label.separator && label.kind != Kind::kText) {
    fail("The label {} of {} holds lists, and a classifier takes one class for each row. Choose another label.", name,
         path);
  }
  if (label.distinct > kMostInferredClasses || (2 * label.distinct > rows && label.distinct > kMostNumberedClasses)) {
    fail("The label {} of {} has {} different values in {} rows, which are too many for classes. {}", name, path,
         with_commas(label.distinct), with_commas(rows),
         label.mixture.value_or(is_numeric(label) ? "Make the task regression."
                                                  : "Check that it is the field to predict."));
  }
  if (label.kind == Kind::kText) return {Task::kClassification, label.distinct, name + " names classes"};
  return {Task::kClassification, label.distinct == 2 ? 1 : label.distinct,
          fmt::format("{} has {} classes: {}", name, label.distinct, list_names(terms_of(label), 4))};
}

void write_prior(Draft& draft, const profile::Field& label, const Names& classes) {
  if (label.commonest.front().count < 4 * label.commonest.back().count) return;
  std::vector<double> logits;
  for (const std::string& name : classes) {
    const int64_t count = std::ranges::find(label.commonest, name, &profile::Count::value)->count;
    logits.push_back(std::log(static_cast<double>(count) / static_cast<double>(label.commonest.front().count)));
  }
  if (logits.size() == 2) logits = {logits[1] - logits[0]};
  draft.put("model", "initial_bias", fmt::format("[{:.2f}]", fmt::join(logits, ", ")),
            "The log odds, since some classes are rare");
}

std::string bare_term(std::string_view term) {
  while (term.ends_with('.')) term.remove_suffix(1);
  return lower_ascii(term);
}

// Rules are not chained, so those that lead to the spelling must lead on to the class.
void respell_label(Draft& draft, const std::string& label, const std::string& spelling, const std::string& name) {
  Yaml& replace = draft.map_at("data", "replace", "Other spellings of the classes");
  Yaml& rules = replace.find(label) != nullptr ? *replace.find(label) : replace.set(label, {});
  for (Yaml& rule : rules.items) {
    if (rule.text == spelling) rule.text = name;
  }
  rules.set(spelling, Yaml::string(name));
}

}  // namespace

void join_classes(Draft& draft, profile::Field& label) {
  if (label.kind != Kind::kCategory || label.separator || std::ssize(label.commonest) != label.distinct) return;
  std::vector<profile::Count> classes;
  std::map<std::string, size_t> places;
  Names joined;
  for (const profile::Count& term : label.commonest) {
    const auto [place, is_new] = places.emplace(bare_term(term.value), classes.size());
    if (is_new) {
      classes.push_back(term);
      continue;
    }
    profile::Count& commoner = classes[place->second];
    commoner.count += term.count;
    respell_label(draft, label.name, term.value, commoner.value);
    if (joined.size() < 3) joined.push_back(fmt::format("{} for {}", quote(term.value), quote(commoner.value)));
  }
  if (joined.empty()) return;
  warn(
      "The label {} spells some classes in several ways, and takes {}{}. To keep them apart, list the classes in "
      "model.label_vocabulary.",
      quote(label.name), fmt::join(joined, ", "),
      classes.size() + joined.size() < label.commonest.size() ? ", and so on" : "");
  std::ranges::stable_sort(classes, std::greater(), &profile::Count::count);
  label.distinct = std::ssize(classes);
  label.commonest = std::move(classes);
}

Target choose_target(const profile::Table& table, std::optional<Task> task, const std::string& path) {
  const profile::Field& label = table.fields[*table.label];
  if (label.distinct < 2) {
    fail("The label {} of {} is always {}, so there is nothing to learn. Check the label and the table.",
         quote(label.name), path, label.commonest.empty() ? "missing" : quote(label.commonest.front().value));
  }
  if (label.kind == Kind::kDate && !task) {
    fail("The label {} of {} holds dates. Predict a number of days instead, or make the task classification.",
         quote(label.name), path);
  }
  const bool has_classes = !is_numeric(label) || (label.numbers.are_whole && label.distinct <= kMostNumberedClasses &&
                                                  2 * label.distinct <= table.rows && !label.separator);
  return task.value_or(has_classes ? Task::kClassification : Task::kRegression) == Task::kClassification
             ? classification_of(label, table.rows, path)
             : regression_on(label, path);
}

void write_target(Draft& draft, const profile::Table& table, const Target& target, bool has_own_classes) {
  const profile::Field& label = table.fields[*table.label];
  settle_spelling(draft, label);
  if (is_numeric(label) || label.kind == Kind::kDate) declare_field(draft, label);
  if (target.task == Task::kRegression) {
    if (label.separator) draft.put("model", "label_dimension", std::to_string(target.outputs));
    draft.put("model", "label_transform", "standardize", "Results stay in the label's units");
    return;
  }
  if (has_own_classes) return;
  // The profile has only the words of such names, or not all of them, so training fits the classes.
  if (label.kind == Kind::kText || std::ssize(label.commonest) != label.distinct) return;

  Names classes = terms_of(label);
  if (!is_numeric(label)) sort_classes(classes, Setting(draft.document())["data"]["label"]);
  write_prior(draft, label, classes);
  const bool are_ids = is_numeric(label) && label.numbers.are_whole && parse_integer(classes.front()) == 0 &&
                       parse_integer(classes.back()) == std::ssize(classes) - 1;
  if (!are_ids) {
    draft.put("model", "label_vocabulary", list_node(classes),
              classes.size() == 2 ? "The second is the positive class" : "");
  } else if (classes.size() > 2) {
    draft.put("model", "n_classes", std::to_string(classes.size()));
  }
}

void reconcile_labels(Draft& draft, const profile::Field& label, const Names& eval, CsvOptions options) {
  if (label.kind != Kind::kCategory || has_pipe(eval)) return;
  std::map<std::string, std::string> classes;
  for (const std::string& term : terms_of(label)) {
    if (!classes.emplace(bare_term(term), term).second) return;
  }
  options.fields = {{.name = options.label, .dtype = DType::kString}};
  std::set<std::string> spellings;
  try {
    const Quiet quiet;
    for (const Nest& batch : csv_dataset(eval, options).take(kLabelsToReconcile).batch(1024)) {
      for (std::string& spelling : batch.at(1).tensor().to_vector<std::string>()) spellings.insert(std::move(spelling));
    }
  } catch (const InvalidArgument&) {
    return;  // Training reports what is wrong with those files.
  }
  for (const std::string& spelling : spellings) {
    const auto same = classes.find(bare_term(spelling));
    if (same == classes.end() || same->second == spelling) continue;
    notice("The label {} of {} is taken to be the class {}.", quote(spelling), eval.front(), quote(same->second));
    respell_label(draft, label.name, spelling, same->second);
  }
}

}  // namespace reckon::job
