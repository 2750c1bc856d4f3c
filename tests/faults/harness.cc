#include "faults/harness.h"

#include <fmt/format.h>

#include <filesystem>
#include <regex>
#include <sstream>

#include "base/files.h"
#include "base/fingerprint.h"
#include "checkpoint/damage.h"
#include "checkpoint/folder.h"
#include "reckon/base/errors.h"
#include "reckon/job/jobs.h"
#include "reckon/saved_model/predictor.h"
#include "saved_model/folder.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFaultyJob = R"(data: {{train: {0}/train.csv, eval: {0}/test.csv, label: churned}}
columns:
  age: {{type: numeric, transform: standardize}}
  city: {{type: hash_bucket, hash_bucket_size: 20}}
  city_vector: {{type: embedding, categorical_column: city, dimension: 4}}
model:
  type: dnn_classifier
  feature_columns: [age, city_vector]
  hidden_units: [16, 8]
  dropout: 0.3
  optimizer: {{type: adam, learning_rate: 0.01}}
  label_vocabulary: [no, yes]
train: {{batch_size: 24, max_steps: {1}, shuffle_buffer: 150}}
eval: {{keep_best: {{metric: average_loss, keep: 1}}}}
run: {{tf_random_seed: 1, save_checkpoints_steps: {2}, keep_checkpoint_max: 2}}
)";

}  // namespace

void FaultyWorkspace::write_job(int64_t steps, int64_t every) const {
  write("job.yaml", fmt::format(kFaultyJob, path(), steps, every));
}

void FaultyWorkspace::train_here(std::string_view folder) const {
  const CapturedLog quiet;
  train_job(read("job.yaml"), path(folder));
}

Outcome FaultyWorkspace::with_fault(std::string_view fault, int64_t at, std::string_view command) const {
  remove("calls");
  return shell(fmt::format("FAULT={} FAULT_AT={} FAULT_LOG=calls FAULT_FOLDER=\"$(pwd -P)/model\" LD_PRELOAD='{}' {}",
                           fault, at, RECKON_INJECTOR, command));
}

std::vector<std::string> FaultyWorkspace::calls() const {
  std::vector<std::string> lines;
  std::istringstream log(read("calls"));
  for (std::string line; std::getline(log, line);) lines.push_back(line);
  return lines;
}

Contents FaultyWorkspace::contents(std::string_view folder) const {
  static const std::regex version("/[0-9]{10}");
  Contents found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path(folder))) {
    std::string name = std::regex_replace(entry.path().lexically_relative(path(folder)).string(), version, "/VERSION");
    if (name.find("events.out.") != std::string::npos) continue;
    while (found.contains(name)) name += " again";
    found[name] = entry.is_directory() || name.ends_with(".reckon") ? 0 : fingerprint64(read_file(entry.path()));
  }
  return found;
}

testing::AssertionResult FaultyWorkspace::is_sound(std::string_view folder) const {
  const CapturedLog log;
  try {
    for (const std::string& each : {path(folder), join_path(path(folder), "best")}) {
      for (const std::string& prefix : list_checkpoints(each)) verify_checkpoint(prefix);
    }
    for (const ExportVersion& version : list_versions(join_path(path(folder), "export/final"))) Predictor{version.path};
  } catch (const Error& error) {
    return testing::AssertionFailure() << error.what();
  }
  return log.text().empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << log.text();
}

std::vector<std::string> FaultyWorkspace::litter(std::string_view folder) const {
  static const std::regex unfinished(R"(.*\.(partial|pending|lock)|temp-.*)"), part(R"((.*)\.(data-.*|reckon))");
  std::vector<std::string> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path(folder))) {
    const std::string whole = entry.path();
    std::smatch match;
    if (std::regex_match(base_name(whole), unfinished) ||
        (std::regex_match(whole, match, part) && !checkpoint_exists(match[1]))) {
      found.push_back(whole);
    }
  }
  return found;
}

void FaultyWorkspace::remove(std::string_view name) const { fs::remove_all(path(name)); }

}  // namespace reckon
