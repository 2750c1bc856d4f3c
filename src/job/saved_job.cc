#include "job/saved_job.h"

#include "base/files.h"
#include "job/fit/terms_file.h"
#include "job/warm_start.h"

namespace reckon::job {
namespace {

constexpr std::string_view kHeading =
    "# The job that trained this folder, with its fitted statistics. `reckon train` rewrites it, and checks other "
    "jobs\n"
    "# against it, so make changes in a copy or with --set.\n";

// A fitted vocabulary that is longer, or is not all text, gets a file.
constexpr size_t kMostListedTerms = 100;
constexpr size_t kMostListedBytes = 4096;

Yaml to_yaml(const Names& paths) {
  Yaml list{.kind = Yaml::Kind::kList};
  for (const std::string& path : paths) list.items.push_back(Yaml::string(path));
  return paths.size() == 1 ? list.items.front() : list;
}

Yaml with_absolute_paths(const Job& job) {
  Yaml document = job.document;
  if (!job.data.train.empty()) document.find("data")->set("train", to_yaml(job.data.train));
  if (!job.data.eval.empty()) document.find("data")->set("eval", to_yaml(job.data.eval));
  if (job.warm_start) make_paths_absolute(*document.find("model")->find("warm_start_from"), *job.warm_start);
  for (const auto& [column, path] : job.vocabulary_files) {
    document.find("columns")->find(column)->set("vocabulary_file", Yaml::string(absolute_path(path)));
  }
  return document;
}

auto unless_damaged(const auto& read) {
  try {
    return read();
  } catch (const InvalidArgument& error) {
    fail(
        "{} If it is damaged and cannot be restored, delete the folder's job.yaml, and run reckon train with the same "
        "job and tables.",
        error.what());
  }
}

}  // namespace

std::string portable_text(const Job& job) { return format_yaml(with_absolute_paths(job)); }

SavedJob::SavedJob(const Job& job) {
  document_.set("version", Yaml::plain(std::to_string(kJobVersion)));
  for (const Yaml& section : with_absolute_paths(job).items) {
    if (section.key != "version") document_.set(section.key, section);
  }
  for (const auto& [column, path] : job.vocabulary_files) keep_vocabulary(column, read_file(path));
  for (const auto& [name, column] : job.model.columns) {
    if (column.type != "vocabulary_list" || !job["columns"][name][kFittedWith]) continue;
    const Names& terms = *column.as<VocabularyDetails>()->terms;
    std::string contents = escape_terms(terms);
    const bool is_small = terms.size() <= kMostListedTerms && contents.size() <= kMostListedBytes;
    if (is_small && contents.find("\\x") == std::string::npos) continue;
    Yaml& entry = *document_.find("columns")->find(name);
    entry.erase("vocabulary_list");
    entry.set("type", Yaml::plain("vocabulary_file"));
    if (column.field->dtype == DType::kInt64) entry.set("dtype", Yaml::plain("int64"));
    keep_vocabulary(name, std::move(contents));
    entry.set("file_format", Yaml::plain(kEscapedTerms));
  }
}

// Named by its contents, a copy never overwrites one that the previous job needs.
void SavedJob::keep_vocabulary(const std::string& column, std::string contents) {
  const std::string copy = kept_vocabulary_path(contents);
  vocabularies_[copy] = std::move(contents);
  document_.find("columns")->find(column)->set("vocabulary_file", Yaml::string(copy));
}

std::string SavedJob::path_in(const std::string& model_dir) { return join_path(model_dir, "job.yaml"); }

std::optional<Yaml> SavedJob::read_from(const std::string& model_dir) {
  const std::string path = path_in(model_dir);
  if (!path_exists(path)) return std::nullopt;
  return unless_damaged([&] {
    Yaml document = read_yaml(path);
    if (document.kind != Yaml::Kind::kMap) fail("{} holds no job.", path);
    return document;
  });
}

Job SavedJob::as_job(Yaml document) {
  return unless_damaged([&] { return read_job(std::move(document)); });
}

void SavedJob::write_to(const std::string& model_dir) const {
  for (const auto& [name, terms] : vocabularies_) {
    const std::string path = join_path(model_dir, name);
    make_folder(parent_folder(path));
    write_file(path, terms);
  }
  make_folder(model_dir);
  write_file(path_in(model_dir), std::string(kHeading) + format_yaml(document_));
}

}  // namespace reckon::job
