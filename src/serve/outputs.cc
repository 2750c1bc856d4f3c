#include "serve/outputs.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/messages.h"
#include "formats/base64.h"
#include "formats/json_string.h"

namespace reckon::serve {
namespace {

constexpr std::string_view kBytesSuffix = "_bytes";

template <class T>
void append_scalar(std::string& out, T number) {
  if constexpr (std::floating_point<T>) {
    if (!std::isfinite(number)) {
      out += std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
      return;
    }
  }
  std::array<char, 32> digits;
  char* const end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), number);
  out.append(digits.data(), end - digits.data());
  // Clients infer the type from the spelling.
  if (std::floating_point<T> && std::none_of(digits.data(), end, [](char c) { return c == '.' || c == 'e'; })) {
    out += ".0";
  }
}

template <class Append>
void append_list(std::string& out, int64_t count, const Append& append_item) {
  out += '[';
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0) out += ", ";
    append_item(i);
  }
  out += ']';
}

// Writes the elements of one output, in order.
class OutputWriter {
 public:
  OutputWriter(std::string_view name, const Value& value) : value_(value), is_bytes_(name.ends_with(kBytesSuffix)) {
    append_json_string(key_, name);
    key_ += ": ";
  }

  [[nodiscard]] const std::string& key() const { return key_; }

  /// The next slice along `axis` and those after it.
  void append_slice(std::string& out, int axis) {
    if (axis == value_.shape().rank()) return append_element(out);
    append_list(out, value_.shape()[axis], [&](int64_t) { append_slice(out, axis + 1); });
  }

  void append_element(std::string& out) {
    if (value_.dtype() != DType::kString) {
      return visit_type(value_.dtype(), [&]<class T>(T) { append_scalar(out, value_.data<T>()[next_++]); });
    }
    const std::string_view bytes = value_.string(next_++);
    if (!is_bytes_ && is_json_text(bytes)) return append_json_string(out, bytes);
    out += R"({"b64": ")";
    append_base64(out, bytes);
    out += "\"}";
  }

 private:
  const Value& value_;
  std::string key_;
  bool is_bytes_;
  int64_t next_ = 0;
};

std::vector<OutputWriter> writers_of(const SignatureDef& signature, const Values& outputs) {
  std::vector<OutputWriter> writers;
  writers.reserve(outputs.size());
  for (const auto& [name, info] : signature.outputs) writers.emplace_back(name, outputs[writers.size()]);
  return writers;
}

void append_slices(std::string& out, std::vector<OutputWriter>& writers, int axis) {
  if (writers.size() == 1) return writers[0].append_slice(out, axis);
  out += '{';
  for (OutputWriter& writer : writers) {
    if (&writer != writers.data()) out += ", ";
    out += writer.key();
    writer.append_slice(out, axis);
  }
  out += '}';
}

std::string begin_reply(std::string_view key) {
  std::string out;
  out.reserve(512);
  return std::move(out.append("{\"").append(key).append("\": "));
}

}  // namespace

std::string write_predictions(const SignatureDef& signature, const Values& outputs) {
  auto output = outputs.begin();
  for (const auto& [name, info] : signature.outputs) {
    const Shape& shape = output++->shape();
    if (shape.rank() > 0 && shape[0] == outputs[0].shape()[0]) continue;
    fail(R"(The output {} has shape {}, so the outputs cannot be split into rows. Send "inputs", not "instances".)",
         quote(name), shape);
  }
  std::vector<OutputWriter> writers = writers_of(signature, outputs);
  std::string out = begin_reply("predictions");
  append_list(out, outputs.empty() ? 0 : outputs[0].shape()[0], [&](int64_t) { append_slices(out, writers, 1); });
  return std::move(out += "}\n");
}

std::string write_columns(const SignatureDef& signature, const Values& outputs) {
  std::vector<OutputWriter> writers = writers_of(signature, outputs);
  std::string out = begin_reply("outputs");
  append_slices(out, writers, 0);
  return std::move(out += "}\n");
}

std::string write_classifications(const SignatureDef& signature, const Values& outputs, int64_t rows) {
  if (outputs.empty()) fail("The signature has neither classes nor scores.");
  for (const Value& output : outputs) {
    if (output.shape().rank() == 2 && output.shape()[0] == rows && output.shape() == outputs[0].shape()) continue;
    fail("The model's classes and scores must both have shape [{}, classes], not {}. Use :predict.", rows,
         output.shape());
  }
  std::vector<OutputWriter> writers = writers_of(signature, outputs);
  const bool has_classes = signature.outputs.contains("classes"), has_scores = signature.outputs.contains("scores");
  std::string out = begin_reply("results");
  append_list(out, rows, [&](int64_t) {
    append_list(out, outputs[0].shape()[1], [&](int64_t) {
      out += has_classes ? "[" : R"(["")";
      if (has_classes) writers.front().append_element(out);
      out += ", ";
      if (has_scores) writers.back().append_element(out);
      out += has_scores ? "]" : "0.0]";
    });
  });
  return std::move(out += "}\n");
}

std::string write_regressions(const Values& outputs, int64_t rows) {
  const Value& values = outputs.at(0);
  if (values.size() != rows) {
    fail("The model gives shape {} for {} examples, and :regress needs one value for each. Use :predict.",
         values.shape(), rows);
  }
  OutputWriter writer("", values);
  std::string out = begin_reply("results");
  append_list(out, rows, [&](int64_t) { writer.append_element(out); });
  return std::move(out += "}\n");
}

}  // namespace reckon::serve
