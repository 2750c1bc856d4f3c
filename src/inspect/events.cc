#include <algorithm>
#include <utility>

#include "formats/event_reader.h"
#include "inspect/kinds.h"
#include "inspect/tallies.h"

namespace reckon::inspect {
namespace {

constexpr size_t kLongestText = 200;

struct TagTally {
  std::string type;
  int64_t count = 0;
  int64_t first_step = 0;
  int64_t last_step = 0;
  Fact::Content last_value;
};

std::string type_of(const Summary::Value& value) {
  if (value.histo || value.plugin_name == "histograms") return "histogram";
  if (value.image || value.plugin_name == "images") return "image";
  if (value.simple_value && (value.plugin_name.empty() || value.plugin_name == "scalars")) return "scalar";
  if (!value.text.empty()) return "text";
  return value.plugin_name.empty() ? "other" : value.plugin_name.substr(0, kLongestText);
}

// The steps need not rise, since a run that is resumed repeats some. The value is the last that was written.
void add_value(TagTally& tally, const Summary::Value& value, int64_t step) {
  if (tally.count++ == 0) tally = {type_of(value), 1, step, step};  // TF 1 gives only this one its metadata.
  tally.first_step = std::min(tally.first_step, step);
  tally.last_step = std::max(tally.last_step, step);
  if (tally.type == "scalar" && value.simple_value) tally.last_value = *value.simple_value;
  if (tally.type == "text" && !value.text.empty()) tally.last_value = value.text.front().substr(0, kLongestText);
}

}  // namespace

Description describe_events(const std::vector<EventFile>& files) {
  Tallies<TagTally> tallies;  // By "RUN/TAG". A run has no slash.
  int64_t events = 0;
  for (const EventFile& file : files) {
    const std::optional<std::string> cut = read_events(file.path, [&](const Event& event) {
      ++events;
      for (const Summary::Value& value : event.summary.value) {
        if (TagTally* tally = tallies.find_or_add(file.run + "/" + value.tag)) add_value(*tally, value, event.step);
      }
    });
    if (cut) {
      fail<DataLoss>("{}: the file is cut short, inside this record. If it is still being written, try again.", *cut);
    }
  }

  Descriptions tags;
  for (const auto& [key, tally] : tallies) {
    const size_t slash = key.find('/');
    tags.push_back({{"run", key.substr(0, slash)},
                    {"name", key.substr(slash + 1)},
                    {"type", tally.type},
                    {"count", tally.count},
                    {"first_step", tally.first_step},
                    {"last_step", tally.last_step},
                    {"last_value", tally.last_value}});
  }
  return {{"kind", "events"}, {"files", std::ssize(files)}, {"events", events}, {"tags", std::move(tags)}};
}

}  // namespace reckon::inspect
