// A description for each kind of file.
#pragma once

#include <string>
#include <vector>

#include "inspect/description.h"
#include "profile/profile.h"

namespace reckon::inspect {

Description describe_table(const std::string& path);
/// What is said of a field of any table, after its name, type and missing count.
std::vector<Fact> profile_facts(const profile::Field& field);
Description describe_records(const std::string& path);

struct EventFile {
  std::string run;  ///< Its folder, within the one that is described.
  std::string path;
};
Description describe_events(const std::vector<EventFile>& files);

/// `checkpoint` is what find_checkpoint takes.
Description describe_checkpoint(const std::string& checkpoint);
/// `path` is an export, or a folder of them.
Description describe_export(const std::string& path);

}  // namespace reckon::inspect
