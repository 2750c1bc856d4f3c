// These have no twins: test_events.py gives them files, and reads those that they write.
#include "reckon/formats/events.h"

#include <cmath>

#include "harness.h"
#include "reckon/nn/summary.h"
#include "reckon/ops/math.h"

namespace reckon::parity {
namespace {

Nest write_summaries(In x) {
  Tensors all{summary::scalar("scalar", 1.5), summary::histogram("histogram", x[0]),
              summary::text("line", "*caf\xc3\xa9*"), summary::text("table", texts({"a", "b", "", "d"}, {2, 2}))};
  for (size_t i = 0; i < x.size(); ++i) all.push_back(summary::image(std::to_string(i), x[i], {i == 0 ? 1 : 3}));
  summary::FileWriter("reckon").add_summary(summary::merge(all), 7);
  return {};
}

Nest describe_summaries(In) {
  std::vector<std::string> lines;
  for (const Event& event : summary_iterator("tf")) {
    for (const Summary::Value& value : event.summary.value) {
      std::string line = std::to_string(event.step) + " " + value.tag;
      if (value.simple_value) line += " " + std::to_string(*value.simple_value);
      if (value.histo) line += " " + std::to_string(value.histo->sum);
      if (value.image) line += " " + std::to_string(value.image->width);
      for (const std::string& text : value.text) line += " " + text;
      lines.push_back(line);
    }
  }
  return texts(lines);
}

const Family kFamily("events", [] {
  const Tensors images{noise({2, 5, 4, 1}), noise({4, 3, 7, 3}, 0, 9), cast(noise({1, 2, 2, 4}, 0, 255), DType::kUInt8),
                       reals({0.5, NAN, 9, -1, 0, 0.25}, {1, 1, 2, 3}), reals({0, 0}, {1, 2, 1, 1})};
  return Cases{{"write", images, write_summaries, Ways::kEagerOnly, false},
               {"read", {}, describe_summaries, Ways::kEagerOnly}};
});

}  // namespace
}  // namespace reckon::parity
