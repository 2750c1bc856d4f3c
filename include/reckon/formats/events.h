// Reading event files, Reckon's or TensorFlow's. The fields have the names of TF's messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace reckon {

struct Summary {
  struct Histogram {
    double min = 0;
    double max = 0;
    double num = 0;
    double sum = 0;
    double sum_squares = 0;
    std::vector<double> bucket_limit;
    std::vector<double> bucket;  ///< The count of values from the limit before up to this one.
  };

  struct Image {
    int height = 0;
    int width = 0;
    int colorspace = 0;                ///< The number of channels.
    std::string encoded_image_string;  ///< A PNG file.
  };

  /// It has one of the four kinds of content, or none if it is of another kind.
  struct Value {
    std::string tag;
    std::optional<float> simple_value;  ///< Also for a scalar of TF 2, which is stored as a tensor.
    std::optional<Histogram> histo;
    std::optional<Image> image;
    std::vector<std::string> text;
    std::string plugin_name;  ///< From its metadata, if it has any: "histograms" for one of TF 2.
  };

  std::vector<Value> value;
};

struct Event {
  double wall_time = 0;  ///< In seconds since 1970.
  int64_t step = 0;
  std::string file_version;  ///< Only in a file's first event.
  Summary summary;           ///< Without values in events of other kinds.
};

/// The events of a file, or of all event files in a folder, oldest first. A last record that is still being written is
/// left out, with a notice. Throws NotFound, or DataLoss for a damaged file.
///   for (const Event& event : summary_iterator(estimator.eval_dir()))
///     for (const auto& value : event.summary.value)
///       if (value.tag == "loss") std::cout << event.step << ' ' << *value.simple_value << '\n';
std::vector<Event> summary_iterator(const std::string& path);

}  // namespace reckon
