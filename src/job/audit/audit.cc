#include "job/audit/audit.h"

#include <algorithm>
#include <limits>
#include <set>

#include "base/random.h"
#include "job/audit/field_watch.h"

#include "profile/leaks.h"

namespace reckon::job {
namespace {

// After the first rows it looks at ever fewer, and at random, lest it keep step with a pattern in the file.
constexpr int64_t kRowsAllSeen = 4096, kRowsPerStride = 1024, kLongestStride = 64;
// A resumed run may see only the last few.
constexpr int64_t kFewestRowsOfATail = 100;

int64_t gap_after(int64_t rows_passed) {
  if (rows_passed < kRowsAllSeen) return 1;
  const int64_t stride = std::min((rows_passed - kRowsAllSeen) / kRowsPerStride + 2, kLongestStride);
  return 1 + static_cast<int64_t>(RandomStream(0).below(rows_passed, 2 * stride - 1));
}

}  // namespace

struct Audit::Shared {
  KnownByFeature known;
  bool speaks = true;
  std::set<std::string> other_features;  // The weight and the labels.
  std::mutex mutex;
  std::set<std::string> told_leaks;  // Guarded by mutex.
};

class Audit::Watcher : public RowWatcher {
 public:
  Watcher(std::shared_ptr<Shared> shared, std::string files) : shared_(std::move(shared)), files_(std::move(files)) {}

  void see(const WatchedRow& row) override {
    const std::lock_guard lock(mutex_);
    if (!is_due(row.number)) return;
    if (seen_++ == 0) start(row);
    for (FieldWatch& field : fields_) field.see(row, gap_);
    if (label_) {
      for (size_t i = 0; i < fields_.size(); ++i) marks_[i] = fields_[i].mark(row);
      marks_.back() = label_->mark(row);
      sample_->add(marks_, marks_.back());
    }
    gap_ = gap_after(row.number + 1 - first_row_);
    wait_for(row.number + gap_);
  }

  void end_pass() override {
    const std::lock_guard lock(mutex_);
    if (seen_ == 0 || std::exchange(has_ended_, true)) return;
    wait_for(std::numeric_limits<int64_t>::max());
    if (shared_->speaks && (first_row_ == 0 || seen_ >= kFewestRowsOfATail)) speak(result());
  }

  Checkup checkup() {
    const std::lock_guard lock(mutex_);
    return result();
  }

 private:
  [[nodiscard]] Checkup result() const {
    Checkup checkup;
    checkup.fields.reserve(fields_.size());
    for (const FieldWatch& field : fields_) checkup.fields.push_back(field.result());
    if (!label_) return checkup;
    const profile::LeakJudge judge(sample_->with_rare_labels(fields_.size(), label_->has_order()));
    for (size_t i = 0; i < fields_.size(); ++i) {
      const auto evidence = judge.judge(sample_->with_rare_labels(i, fields_[i].has_order()));
      if (evidence) checkup.leaks.push_back({fields_[i].name(), *evidence});
    }
    return checkup;
  }

  void start(const WatchedRow& row) {
    first_row_ = row.number;
    std::map<std::string, std::vector<FeaturePlace>> by_source;
    size_t value = 0, reading = 0;
    for (const CsvField& field : row.options.fields) {
      for (int64_t element = 0; const std::string& source : sources_of(field)) {
        const FeaturePlace place{&field, value, reading++, element++};
        if (field.name == row.options.label) {
          label_.emplace(source, std::vector{place}, KnownByFeature(), /*is_text=*/false);
        } else if (!field.verbatim && !shared_->other_features.contains(field.name)) {
          by_source[source].push_back(place);
        }
      }
      value += field.separator && !field.size ? 2 : 1;
    }
    for (const auto& [source, places] : by_source) {
      fields_.emplace_back(source, places, shared_->known, cell_type_of(row.options, source) == CellType::kText);
    }
    marks_.resize(fields_.size() + 1);
    if (label_) sample_.emplace(marks_.size());
  }

  void speak(Checkup checkup) const {
    const std::lock_guard lock(shared_->mutex);
    std::erase_if(checkup.leaks,
                  [&](const profile::Leak& leak) { return !shared_->told_leaks.insert(leak.field).second; });
    for (const std::string& line : tell_of_missing(checkup, files_)) notice("{}", line);
    for (const std::string& line : tell_of_rare(checkup, files_)) notice("{}", line);
    for (const std::string& line : tell_of_unknown(checkup, files_)) warn("{}", line);
    for (const std::string& line : tell_of_leaks(checkup, files_)) warn("{}", line);
  }

  const std::shared_ptr<Shared> shared_;
  const std::string files_;

  std::mutex mutex_;  // Guards all that follows.
  int64_t first_row_ = 0;
  int64_t seen_ = 0;
  int64_t gap_ = 1;
  bool has_ended_ = false;
  std::vector<FieldWatch> fields_;
  std::optional<FieldWatch> label_;
  std::vector<double> marks_;  // Of the current row: the fields', and then the label's.
  std::optional<profile::RowSample> sample_;
};

Audit::Audit(KnownByFeature known) : shared_(std::make_shared<Shared>()) { shared_->known = std::move(known); }

Audit::Audit(const Model& model, bool speaks) : Audit(known_values(model)) {
  shared_->speaks = speaks;
  for (const CsvField& field : model.labels) shared_->other_features.insert(field.name);
  for (const CsvField& field : model.weighted_features) shared_->other_features.insert(field.name);
  for (const CsvField& field : model.features) shared_->other_features.erase(field.name);
}

std::shared_ptr<RowWatcher> Audit::watcher(const Rows& rows) {
  const std::lock_guard lock(mutex_);
  const bool are_held = rows.holdout.reads_held_rows;
  if (rows.files.empty() || (shared_->speaks && watchers_.contains({rows.files, !are_held}))) return nullptr;
  std::shared_ptr<Watcher>& watcher = watchers_[{rows.files, are_held}];
  const std::string others = rows.files.size() > 1 ? fmt::format(" and {} more", rows.files.size() - 1) : "";
  if (!watcher) watcher = std::make_shared<Watcher>(shared_, rows.files.front() + others);
  return watcher;
}

void Audit::conclude() {
  const std::lock_guard lock(mutex_);
  for (const auto& [rows, watcher] : watchers_) watcher->end_pass();
}

Checkup Audit::checkup(const Rows& rows) {
  const std::lock_guard lock(mutex_);
  const auto found = watchers_.find({rows.files, rows.holdout.reads_held_rows});
  return found == watchers_.end() ? Checkup() : found->second->checkup();
}

}  // namespace reckon::job
