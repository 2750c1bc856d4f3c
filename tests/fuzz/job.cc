// A job file. One that names a table which is there is also fitted to it, and its model is built.
#include <algorithm>

#include "fuzz/target.h"
#include "job/fit/fit.h"
#include "job/input.h"
#include "job/probe.h"
#include "job/requested_job.h"
#include "reckon/graph/graph.h"
#include "support/scratch.h"

namespace reckon::fuzz {
namespace {

struct Tables : Scratch {
  Tables() {
    write("every_column", source_file("tests/job/every_column/table.csv"));
    write("regions.txt", source_file("tests/job/every_column/regions.txt"));
    write("every_type", source_file("tests/job/every_type/table.csv"));
  }
};

// A job may name any file, and only those of the folder are the target's to read.
bool leads_outside(const job::Yaml& node) {
  return node.text.starts_with('/') || node.text.starts_with("~/") || node.text.starts_with('.') ||
         node.text.find("/.") != std::string::npos || std::ranges::any_of(node.items, leads_outside);
}

void build_model(const job::Job& job, const std::string& model_dir) {
  const Estimator estimator = job.model.make_estimator({.model_dir = model_dir});
  const Graph graph;
  const Graph::Scope building(graph);
  const Nest batch = job::training_batches(job).get_next();
  estimator.model_fn()(batch.at(0), batch.at(1), Mode::kTrain);
}

void read_job_file(std::string_view text) {
  static const Tables folder;
  job::Yaml document = job::read_yaml(folder.write("job.yaml", text));
  if (leads_outside(document)) return;
  job::Job job = job::job_as_requested(std::move(document), {.model_dir = folder.path("model")});

  const std::string written = job::format_yaml(job.document);
  require(job::format_yaml(job::parse_yaml(written, {})) == written, "a job is read as it was written");
  if (!job::existing_files(job.data.train).empty()) build_model(job::fit_job(std::move(job)), folder.path("model"));
}

Inputs job_files() {
  Inputs jobs;
  for (const std::string name : {"every_column", "every_type"}) {
    std::string& job = jobs.emplace_back(source_file("tests/job/" + name + "/job.yaml"));
    job.replace(job.find("table.csv"), std::string_view("table.csv").size(), name);
  }
  jobs.emplace_back(R"(
data: {train: every_column, holdout: 0.25, label: weight, delimiter: ",", max_bad_rows: 2}
columns:
  age: &number {type: numeric, derive: [quantiles, missing, log]}
  share: {<<: *number, default_value: mean}
  plan: {type: vocabulary_list, min_count: 2, derive: embedding}
model: {type: dnn_regressor, hidden_units: [4, 2], dropout: 0.1, optimizer: {type: adam, learning_rate: 0.01}}
export: {best: {metric: rmse}}
run: {save_checkpoints_steps: 5, passes: {fuse_loops: false}}
)");
  constexpr std::string_view kStart = "```yaml\n";
  const std::string page = source_file("docs/job-file.md");
  for (size_t at = page.find(kStart); at != std::string::npos; at = page.find(kStart, at)) {
    at += kStart.size();
    jobs.push_back(page.substr(at, page.find("```", at) - at));
  }
  return jobs;
}

}  // namespace

const Target kJob{"job", job_files, read_job_file};

}  // namespace reckon::fuzz
