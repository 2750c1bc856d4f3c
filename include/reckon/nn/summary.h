// What TensorBoard shows. A summary is a string scalar that holds TF's Summary message, and its tag is `name` within
// the current scope. An Estimator writes those of the training graph by itself, and they cost nothing in the steps
// that do not write them. Other programs pass their values to a FileWriter.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "reckon/graph/tensor.h"

namespace reckon {

class EventWriter;

/// The collection that each summary of a graph joins.
inline constexpr std::string_view kSummaries = "summaries";

namespace summary {

/// `value` has one element.
Tensor scalar(std::string_view name, const Tensor& value);

/// Values that are not finite are left out.
Tensor histogram(std::string_view name, const Tensor& values);

struct ImageOptions {
  int64_t max_outputs = 3;  ///< So many of the batch are tagged NAME/image/0, NAME/image/1, ...; with 1, NAME/image.
};
/// `images` is [batch, height, width, channels], with 1, 3 or 4 channels. uint8 is shown as it is. Floats are scaled
/// image by image: the largest to 255 or, if any is negative, the farthest from 0 to 128 ± 127. A pixel that is not
/// finite is red.
Tensor image(std::string_view name, const Tensor& images, const ImageOptions& options = {});

/// Strings in Markdown. A vector or a matrix of them is shown as a table.
Tensor text(std::string_view name, const Tensor& strings);

/// Takes a summary out of kSummaries, so that it is written only where it is asked for. Returns it.
Tensor unlisted(const Tensor& summary);

/// One summary with the values of all `summaries`.
Tensor merge(const Tensors& summaries);
/// Merges a collection of the graph that is being built. If that is empty, so is the summary.
Tensor merge_all(std::string_view key = kSummaries);

/// Writes summaries to an event file in `logdir`, which it creates. They reach the file at `flush`, when the last copy
/// is destroyed, and otherwise with the first one after a few seconds. One thread at a time may use it.
///   summary::FileWriter writer("logs");
///   writer.add_summary(summary::scalar("loss", loss), step);
class FileWriter {
 public:
  explicit FileWriter(std::string logdir);

  /// `summary` must have its value: it was made eagerly, or returned by Session::run.
  void add_summary(const Tensor& summary, int64_t global_step = 0) const;
  void flush() const;

  [[nodiscard]] const std::string& get_logdir() const { return logdir_; }

 private:
  std::string logdir_;
  std::shared_ptr<EventWriter> events_;
};

}  // namespace summary
}  // namespace reckon
