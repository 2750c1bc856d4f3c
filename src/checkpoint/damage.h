// Checkpoints that were whole once, and are not any more.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reckon {

/// Reads all of it. Throws DataLoss, or NotFound for a missing file.
void verify_checkpoint(const std::string& prefix);
/// What that would throw, without the remedy.
std::optional<std::string> find_damage(const std::string& prefix);

std::optional<std::string> newest_whole_checkpoint(const std::string& folder);

struct Damage {
  std::string prefix;
  std::string fault;
};

/// Those of `prefixes` after the newest that training can go on from, newest first. Without its training state that
/// would not end as an unbroken run, so damage there counts too, unless no checkpoint would be left.
std::vector<Damage> find_unfit_to_resume(const std::vector<std::string>& prefixes);

/// Once in a process, since a command looks at its folder many times.
void warn_of_fallback(std::string_view fault, const std::string& used_instead);

/// Moves its files into a folder "damaged" beside them, whose path it returns.
std::string set_aside(const std::string& prefix);

}  // namespace reckon
