#include "job/head.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/cells/booleans.h"
#include "formats/numbers.h"
#include "job/keywords.h"
#include "job/transform.h"

namespace reckon::job {
namespace {

using LabelFault = std::optional<std::string>;

constexpr int64_t kMostOutputs = 1 << 24;

Names read_label_vocabulary(const Setting& setting, const Data& data) {
  std::set<std::string> seen;
  for (const Setting& item : setting.items()) {
    const std::string name = item.text();
    if (!seen.insert(name).second) item.refuse("repeats {}. List each class once.", quote(name));
    if (data.is_missing(name)) {
      item.refuse("is {}, which would never be seen: such a cell counts as missing. {}", quote(name),
                  name.empty() ? "Give that class a name with data.replace."
                               : "Set data.na_values to a list without it, such as [\"\"].");
    }
  }
  if (setting && seen.size() < 2) setting.refuse("must list two or more classes, such as [no, yes].");
  return setting.texts();
}

CsvField class_name_field(const std::string& name, const Names& vocabulary) {
  const auto check = [vocabulary, classes = std::set<std::string, std::less<>>(vocabulary.begin(), vocabulary.end())](
                         std::string_view label) -> LabelFault {
    if (classes.contains(label)) return std::nullopt;
    return fmt::format("is not one of the classes {}. Add it to model.label_vocabulary, or map it with data.replace.",
                       list_names(vocabulary));
  };
  const bool are_numbers = std::ranges::all_of(vocabulary, [](const std::string& term) {
    const std::optional<double> number = parse_double(term);
    return number && fmt::to_string(*number) == term;
  });
  return {.name = name, .dtype = DType::kString, .check = check, .shortens_numbers = are_numbers};
}

// Terms that are booleans stand for what they say. Of any others, the first is false.
CsvField boolean_class_field(const std::string& name, const Setting& vocabulary) {
  const Names terms = vocabulary.texts();
  const std::optional<bool> first = parse_boolean(terms[0]), second = parse_boolean(terms[1]);
  if (terms.size() != 2 || (first && first == second)) {
    vocabulary.refuse("must list a name for false and one for true, since data.types makes {} a boolean.", quote(name));
  }
  const bool is_reversed = first == true || second == false;
  return {.name = name, .dtype = DType::kString, .boolean_terms = {terms[is_reversed], terms[!is_reversed]}};
}

CsvField class_id_field(const std::string& name, int64_t n_classes) {
  const auto check = [n_classes](std::string_view label) -> LabelFault {
    const double id = parse_or_nan(label, '.');
    if (std::isnan(id)) return "is not a class id. List the names of the classes in model.label_vocabulary.";
    if (id >= 0 && id <= static_cast<double>(n_classes - 1) && (n_classes == 2 || id == std::trunc(id))) {
      return std::nullopt;
    }
    return fmt::format(
        "is not a class id from 0 to {}. Set model.n_classes, or list the classes in model.label_vocabulary.",
        n_classes - 1);
  };
  return {.name = name, .dtype = n_classes == 2 ? DType::kFloat32 : DType::kInt64, .check = check};
}

void read_label_transform(const Setting& model, Head& head, Traits& traits) {
  const Setting mean = model["label_mean"], stddev = model["label_stddev"];
  const auto [name, standardizes] =
      model["label_transform"].choose_or_first<bool>({{"none", false}, {"standardize", true}});
  traits.emplace_back(model["label_transform"], name);
  if (!standardizes && (mean || stddev)) {
    (mean ? mean : stddev)
        .refuse("needs label_transform: standardize. Add that, or remove label_mean and label_stddev.");
  }
  auto& options = std::get<RegressorOptions>(head.options);
  Standardization given = read_standardization(mean, stddev, {options.label_dimension}, traits);
  options.label_mean = std::move(given.mean);
  options.label_stddev = std::move(given.stddev);
  head.lacks_label_scale = standardizes && !mean;
}

}  // namespace

Head read_classifier_head(const Setting& job, const Data& data, Traits& traits) {
  const Setting model = job["model"];
  const Names vocabulary = read_label_vocabulary(model["label_vocabulary"], data);
  const int64_t n_classes =
      model["n_classes"].maybe_integer(2, kMostOutputs).value_or(vocabulary.empty() ? 2 : std::ssize(vocabulary));
  if (!vocabulary.empty() && n_classes != std::ssize(vocabulary)) {
    model["n_classes"].refuse("is {}, but label_vocabulary lists {} classes. Remove it, or make the two agree.",
                              n_classes, vocabulary.size());
  }
  traits.emplace_back(model["label_vocabulary"], vocabulary);
  traits.emplace_back(model["n_classes"], n_classes);

  Head head{.options = ClassifierOptions{.n_classes = n_classes,
                                         .label_vocabulary = vocabulary,
                                         .loss_reduction = read_reduction(model["loss_reduction"])}};
  for (const std::string& name : data.label) {
    if (data.label.size() > 1 || data.separator(name)) {
      job["data"]["label"].refuse("must be one field with one value for a classifier. Only a regressor takes several.");
    }
    head.labels.push_back(vocabulary.empty()                      ? class_id_field(name, n_classes)
                          : data.type(name) == CellType::kBoolean ? boolean_class_field(name, model["label_vocabulary"])
                                                                  : class_name_field(name, vocabulary));
  }
  return head;
}

Head read_regressor_head(const Setting& job, const Data& data, Traits& traits) {
  const Setting setting = job["model"]["label_dimension"];
  const int64_t fields = std::ssize(data.label);
  const int64_t dimension = setting.maybe_integer(1, kMostOutputs).value_or(std::max<int64_t>(fields, 1));
  traits.emplace_back(setting, dimension);

  Head head{.options = RegressorOptions{.label_dimension = dimension,
                                        .loss_reduction = read_reduction(job["model"]["loss_reduction"])}};
  read_label_transform(job["model"], head, traits);
  std::set<std::string> seen;
  for (const std::string& name : data.label) {
    if (!seen.insert(name).second) job["data"]["label"].refuse("repeats {}. List each field once.", quote(name));
    CsvField& label =
        head.labels.emplace_back(CsvField{.name = name, .separator = data.separator(name), .required = true});
    if (label.separator ? fields > 1 : fields != dimension) {
      setting.refuse("is {0}, so data.label must list {0} plain fields, or name one field that is in data.lists.",
                     dimension);
    }
    if (label.separator) label.size = dimension;
  }
  return head;
}

}  // namespace reckon::job
