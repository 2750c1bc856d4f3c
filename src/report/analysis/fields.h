#pragma once

#include <map>
#include <set>
#include <string>

#include "job/job.h"
#include "report/findings.h"

namespace reckon::report {

/// The table's fields that these features read.
std::set<std::string> fields_behind(const std::vector<CsvField>& features);

/// Reads all of `files`. Sets `findings.table`, whose fields are in order of `findings.importances`, and adds warnings.
void describe_fields(const job::Job& job, const Names& files, const std::map<std::string, double>& unknown,
                     Findings& findings);

/// The names of `files`, without their folders.
std::string name_files(const Names& files);

}  // namespace reckon::report
