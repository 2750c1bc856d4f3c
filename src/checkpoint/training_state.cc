#include "checkpoint/training_state.h"

#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

#include "base/files.h"
#include "base/fingerprint.h"
#include "base/messages.h"

namespace reckon {
namespace {

constexpr std::string_view kStateHeading = "reckon training state, version ";
constexpr int kNewestStateVersion = 2;

std::string input_lines(const std::vector<std::vector<int64_t>>& inputs) {
  std::string text;
  for (const auto& position : inputs) text += fmt::format("input {}\n", fmt::join(position, " "));
  return text;
}

// The version is the lowest that can hold the state.
std::string to_text(const TrainingState& state) {
  const bool has_shares = !state.other_shares.empty();
  std::string text =
      fmt::format("{}{}\nseed {}\nfinished {:d}\n", kStateHeading, has_shares ? 2 : 1, state.seed, state.finished);
  if (has_shares) text += fmt::format("in_step {:d}\n", state.in_step);
  text += input_lines(state.inputs);
  for (size_t i = 0; i < state.other_shares.size(); ++i) {
    text += fmt::format("share {}\n{}", i + 1, input_lines(state.other_shares[i]));
  }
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
    if (key == "in_step") words >> state.in_step;
    if (key == "share") state.other_shares.emplace_back();
    if (key == "input") {
      auto& inputs = state.other_shares.empty() ? state.inputs : state.other_shares.back();
      inputs.emplace_back(std::istream_iterator<int64_t>(words), std::istream_iterator<int64_t>());
    }
  }
  if (to_text(state) == text) return state;
  if (notices) notice("{} is damaged or from a later version of Reckon, so the input starts from its beginning.", path);
  return std::nullopt;
}

bool has_damaged_state(const std::string& prefix) {
  const std::string path = training_state_path(prefix);
  if (!path_exists(path) || read_training_state(prefix, /*notices=*/false)) return false;
  const std::string text = read_file(path);
  int version = 0;
  if (text.starts_with(kStateHeading)) std::istringstream(text.substr(kStateHeading.size())) >> version;
  return version <= kNewestStateVersion;
}

}  // namespace reckon
