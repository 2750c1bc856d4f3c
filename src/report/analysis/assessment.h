#pragma once

#include <map>
#include <memory>
#include <string>

#include "report/analysis/scored_rows.h"
#include "report/analysis/subject.h"

namespace reckon::report {

/// How well a model predicts, found from its batches in bounded memory.
class Assessment {
 public:
  virtual ~Assessment() = default;

  virtual void add(const ScoredRows& rows) = 0;

  /// Fills in `findings.classification` or `findings.regression`, and returns the metrics of the baseline.
  virtual std::map<std::string, double> finish(const ScoredRows& sample, Findings& findings) = 0;
};

// They borrow the subject.
std::unique_ptr<Assessment> assess_classifier(const Subject& subject);
std::unique_ptr<Assessment> assess_regressor(const Subject& subject);

}  // namespace reckon::report
