#include "job/infer/infer.h"

#include <algorithm>

#include "base/files.h"
#include "formats/numbers.h"
#include "job/data.h"
#include "job/probe.h"
#include "job/stored_tables.h"

namespace reckon::job {
namespace {

constexpr int64_t kFewestRowsToInfer = 10;

Yaml paths_node(const Names& paths) { return paths.size() == 1 ? Yaml::string(paths.front()) : list_node(paths); }

bool says_how_to_read(const std::string& assignment) {
  return assignment.starts_with("data=") ||
         (assignment.starts_with("data.") && !assignment.starts_with("data.holdout"));
}

// The `data` section as the user gives it. Its paths become absolute, since the job may be saved anywhere.
Data start_draft(Draft& draft, const Names& tables, const InferOptions& options) {
  const std::string table = list_names(tables, 3);
  if (options.label.empty()) fail("Name the field of {} to predict, as the label.", table);
  draft.put("data", "train", list_node(tables));
  if (!options.eval.empty()) draft.put("data", "eval", list_node(options.eval));
  draft.put("data", "label", text_node(options.label));
  for (const std::string& assignment : options.overrides) {
    if (says_how_to_read(assignment)) draft.override_with(assignment);
  }
  const Setting section = Setting(draft.document())["data"];
  Data data = read_data(section);
  if (data.train.empty()) section["train"].refuse("is missing. Set it to the table to train on.");
  if (data.label.size() != 1) section["label"].refuse("must be one field. For several, write a job file.");
  if (std::ranges::count(tables, "-") > 0 || has_pipe(data.train)) {
    fail("{} can be read only once, and a job is inferred in one pass and trained in others. Save it to a file.",
         table);
  }
  for (const std::string& pattern : data.eval) glob_files(pattern);
  draft.put("data", "train", paths_node(data.train));
  if (!data.eval.empty()) draft.put("data", "eval", paths_node(data.eval), "Only for the final metrics");
  return data;
}

// As pandas saves lists. Split at the commas, one item would come as 'a', ['a' and 'a'], but its words are the same.
void read_bracketed_lists_as_text(profile::Table& table, const Data& data) {
  for (profile::Field& field : table.fields) {
    const auto opens = [](const profile::Count& item) {
      return item.value.starts_with('[') || item.value.starts_with('{');
    };
    if (field.kind != profile::Kind::kCategory || field.separator != ',' || data.lists.contains(field.name)) continue;
    if (&field != &table.fields[*table.label] && std::ranges::any_of(field.commonest, opens)) {
      field.kind = profile::Kind::kText;
    }
  }
}

void declare_int64_features(Draft& draft, const Names& files) {
  Names fields = int64_features(files);
  std::erase_if(fields, [&](const std::string& name) { return !Setting(draft.document())["columns"][name]; });
  if (!fields.empty()) draft.put("data", "int64_features", list_node(fields), "So that the export takes such Examples");
}

}  // namespace

void settle_spelling(Draft& draft, const profile::Field& field) {
  if (field.doubt) fail("{}", *field.doubt);
  if (field.strays.empty()) return;
  Yaml rules;
  const Yaml* given = draft.document().find("data")->find("replace");
  if (given != nullptr && given->find(field.name) != nullptr) rules = *given->find(field.name);
  Names shown;
  int64_t cells = 0;
  for (const auto& [spelling, count] : field.strays) {
    rules.set(spelling, Yaml::string(""));
    shown.push_back(spelling);
    cells += count;
  }
  draft.map_at("data", "replace", "Cells that do not fit their field count as missing").set(field.name, rules);
  warn(
      "{}: the field {} has {} cell{} unlike the rest, which will count as missing: {}. To read {} otherwise, set "
      "data.replace.",
      field.first_stray_place, quote(field.name), with_commas(cells), cells == 1 ? "" : "s", list_names(shown, 5),
      cells == 1 ? "it" : "them");
}

void declare_field(Draft& draft, const profile::Field& field) {
  using profile::Kind;
  const auto is_digit = [](const profile::Count& term) { return parse_double(term.value).has_value(); };
  const char* type = field.kind == Kind::kText                                                         ? "text"
                     : field.kind == Kind::kDate                                                       ? "date"
                     : field.kind == Kind::kBoolean && !std::ranges::all_of(field.commonest, is_digit) ? "boolean"
                                                                                                       : nullptr;
  if (type != nullptr) draft.map_at("data", "types").set(field.name, Yaml::plain(type));
  if (field.separator && field.kind != Kind::kText) {
    draft.map_at("data", "lists").set(field.name, Yaml::string(std::string(1, *field.separator)));
  }
}

std::string infer(const Names& tables, const InferOptions& options, bool will_train) {
  const std::string table = list_names(tables, 3);
  Draft draft;
  Data data = start_draft(draft, tables, options);
  data.table.label = data.label.front();
  profile::Table found = profile::profile_table(data.train, data.table, {.lists = data.lists, .notices = !will_train});
  if (found.rows < kFewestRowsToInfer) {
    fail("{} has {} row{} with a label, and a job is inferred from {} or more. Check the path and the label.", table,
         found.rows, found.rows == 1 ? "" : "s", kFewestRowsToInfer);
  }
  if (!found.names.empty()) {
    draft.put("data", "names", list_node(data.table.names = found.names), "The table has no ordinary header");
    if (found.skip_rows > 0) draft.put("data", "skip_rows", std::to_string(data.table.skip_rows = found.skip_rows));
  }

  read_bracketed_lists_as_text(found, data);
  const bool has_own_classes = std::ranges::any_of(options.overrides, [](const std::string& assignment) {
    return assignment.starts_with("model.label_vocabulary=");
  });
  if (!has_own_classes) join_classes(draft, found.fields[*found.label]);
  const Target target = choose_target(found, options.task, table);
  const Inputs inputs = write_columns(draft, found, target, table);
  declare_int64_features(draft, data.train);
  write_training(draft, found, target, inputs, !data.eval.empty());
  write_target(draft, found, target, has_own_classes);
  if (!data.eval.empty()) reconcile_labels(draft, found.fields[*found.label], data.eval, data.table);
  for (const profile::Leak& leak : will_train ? std::vector<profile::Leak>() : found.leaks) {
    warn("The field {} {}. Remove its column, unless it is known before the label is.", quote(leak.field),
         leak.evidence);
  }

  draft.remark("", fmt::format("Inferred from {} rows. Edit it freely, and run: reckon train JOB.yaml --model-dir DIR",
                               with_commas(found.rows)));
  draft.remark("", "Training fits the means, buckets and vocabularies, and spells them out in DIR/job.yaml.");
  for (const std::string& assignment : options.overrides) {
    if (!says_how_to_read(assignment)) draft.override_with(assignment);
  }
  return draft.text();
}

}  // namespace reckon::job
