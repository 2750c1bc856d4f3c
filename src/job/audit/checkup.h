// What is amiss in the values that a model is given, though each of them can be read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace reckon::job {

/// A run of rows in which a fault is far commoner than in the others.
struct Stretch {
  double share = 0;
  std::string start;  ///< "PATH:LINE".
};

struct FaultShare {
  double share = 0;
  std::optional<Stretch> stretch;
};

struct FieldShares {
  std::string field;
  FaultShare missing;  ///< Of the rows.
  std::optional<FaultShare>
      unknown;           ///< Of the values that are there, if the field has a vocabulary or an identity column.
  bool is_text = false;  ///< Then its values are words.
  bool are_unknown_rare = false;  ///< Each of them, as when a vocabulary is fitted to the commoner values.
  std::string example;            ///< The commonest unknown value, or a common one that has a `near_miss`.
  std::string near_miss;          ///< The known value that was probably meant, if any.
};

/// The shares are exact up to 4,096 rows, and then come from a sample of all of them.
struct Checkup {
  std::vector<FieldShares> fields;  ///< Each that the model reads.
  std::vector<profile::Leak> leaks;
};

/// Each is a few whole messages, or none, that start with `files`.
std::vector<std::string> tell_of_missing(const Checkup& checkup, const std::string& files);
std::vector<std::string> tell_of_rare(const Checkup& checkup, const std::string& files);
std::vector<std::string> tell_of_unknown(const Checkup& checkup, const std::string& files);
std::vector<std::string> tell_of_leaks(const Checkup& checkup, const std::string& files);

}  // namespace reckon::job
