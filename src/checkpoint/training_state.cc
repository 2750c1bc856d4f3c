#include "checkpoint/training_state.h"

#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

#include "base/files.h"
#include "base/fingerprint.h"
#include "base/messages.h"

namespace reckon {
namespace {

constexpr std::string_view kFirstLine = "reckon training state, version 1";

std::string to_text(const TrainingState& state) {
  std::string text = fmt::format("{}\nseed {}\nfinished {:d}\n", kFirstLine, state.seed, state.finished);
  for (const auto& position : state.inputs) text += fmt::format("input {}\n", fmt::join(position, " "));
  return text + fmt::format("check {}\n", fingerprint64(text));
}

}  // namespace

std::string training_state_path(const std::string& prefix) { return prefix + ".reckon"; }

void write_training_state(const std::string& prefix, const TrainingState& state) {
  write_file(training_state_path(prefix), to_text(state));
}

std::optional<TrainingState> read_training_state(const std::string& prefix, bool notices) {
  const std::string path = training_state_path(prefix);
  if (!path_exists(path)) return std::nullopt;
  const std::string text = read_file(path);
  TrainingState state;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string key;
    words >> key;
    if (key == "seed") words >> state.seed;
    if (key == "finished") words >> state.finished;
    if (key == "input") {
      state.inputs.emplace_back(std::istream_iterator<int64_t>(words), std::istream_iterator<int64_t>());
    }
  }
  if (to_text(state) == text) return state;
  if (notices) notice("{} is damaged or from a later version of Reckon, so the input starts from its beginning.", path);
  return std::nullopt;
}

}  // namespace reckon
