#include "serve/monitoring.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/messages.h"
#include "formats/json_string.h"

namespace reckon::serve {
namespace {

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

// Protobuf's JSON spells a 64-bit integer as a string, and so does TF Serving here.
std::string version_status(int64_t number, std::string_view state, std::string_view code, std::string_view message) {
  return fmt::format(R"({{"version": "{}", "state": "{}", "status": {{"error_code": "{}", "error_message": {}}}}})",
                     number, state, code, json_string(message));
}

std::string tensor_infos(const std::map<std::string, TensorInfo>& tensors) {
  // In the order of DType.
  constexpr std::array kNames{"INVALID", "BOOL", "UINT8", "INT32", "INT64", "FLOAT", "DOUBLE", "STRING"};
  std::vector<std::string> entries;
  for (const auto& [key, info] : tensors) {
    std::vector<std::string> dims;
    for (const int64_t size : info.shape.dims()) dims.push_back(fmt::format(R"({{"size": "{}", "name": ""}})", size));
    entries.push_back(
        fmt::format(R"({}: {{"dtype": "DT_{}", "tensor_shape": {{"dim": [{}], "unknown_rank": {}}}, "name": {}}})",
                    json_string(key), kNames.at(static_cast<size_t>(info.dtype)), fmt::join(dims, ", "),
                    !info.shape.has_rank(), json_string(info.name)));
  }
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

std::string label_value(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter;
  }
  return escaped;
}

}  // namespace

std::string write_status(std::string_view name, const Versions& versions, std::optional<int64_t> only) {
  const int64_t served = versions.current()->number;
  std::vector<std::string> entries;
  if (only.value_or(served) == served) entries.push_back(version_status(served, "AVAILABLE", "OK", ""));
  for (const FailedVersion& failed : versions.failures()) {
    if (failed.number == served || only.value_or(failed.number) != failed.number) continue;
    entries.push_back(version_status(failed.number, "END", failed.error_code, failed.message));
  }
  if (only && entries.empty()) fail<NotFound>("Could not find version {} of model {}. It has {}.", *only, name, served);
  return fmt::format("{{\"model_version_status\": [{}]}}\n", fmt::join(entries, ", "));
}

std::string write_metadata(std::string_view name, const ServedVersion& version) {
  std::vector<std::string> entries;
  for (const auto& [key, signature] : version.model.signatures()) {
    entries.push_back(fmt::format(R"({}: {{"inputs": {}, "outputs": {}, "method_name": {}}})", json_string(key),
                                  tensor_infos(signature.inputs), tensor_infos(signature.outputs),
                                  json_string(signature.method_name)));
  }
  return fmt::format(R"({{"model_spec": {{"name": {}, "signature_name": "", "version": "{}"}}, )"
                     R"("metadata": {{"signature_def": {{"signature_def": {{{}}}}}}}}})"
                     "\n",
                     json_string(name), version.number, fmt::join(entries, ", "));
}

void Metrics::count_call(std::string_view api, std::string_view status, std::chrono::nanoseconds latency) {
  const double microseconds = std::chrono::duration<double, std::micro>(latency).count();
  const auto bucket = std::ranges::lower_bound(kBoundsInMicroseconds, microseconds) - kBoundsInMicroseconds.begin();
  const std::lock_guard lock(mutex_);
  ++calls_[status];
  Histogram& histogram = latencies_[api];
  ++histogram.counts[bucket];
  histogram.sum += microseconds;
}

void Metrics::count_reply(int http_code) {
  const std::lock_guard lock(mutex_);
  ++replies_[http_code];
}

std::string Metrics::write(std::string_view name, const Versions& versions, int64_t connections) const {
  std::string page;
  std::string_view family;
  const auto begin = [&](std::string_view metric, std::string_view type, std::string_view help) {
    page += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family = metric, help, type);
  };
  const auto add = [&](auto value, std::string_view labels = "", std::string_view suffix = "") {
    page += fmt::format("{}{}{{model_name=\"{}\"{}}} {}\n", family, suffix, label_value(name), labels, value);
  };
  begin("reckon_model_version", "gauge", "The version that is served.");
  add(versions.current()->number);
  begin("reckon_failed_versions", "gauge", "Versions that would be served if they could be loaded.");
  add(versions.failures().size());
  begin("reckon_open_connections", "gauge", "Connections, busy or idle.");
  add(connections);

  const std::lock_guard lock(mutex_);
  begin("reckon_http_responses_total", "counter", "Replies on all routes.");
  for (const auto& [code, count] : replies_) add(count, fmt::format(R"(,code="{}")", code));
  begin(":tensorflow:serving:request_count", "counter", "Calls of predict, classify and regress.");
  for (const auto& [status, count] : calls_) add(count, fmt::format(R"(,status="{}")", status));
  begin(":tensorflow:serving:request_latency", "histogram", "Microseconds from a whole request to its reply.");
  for (const auto& [api, histogram] : latencies_) {
    const std::string labels = fmt::format(R"(,API="{}",entrypoint="REST")", api);
    int64_t total = 0;
    for (size_t i = 0; i < histogram.counts.size(); ++i) {
      const std::string bound = i < kBoundsInMicroseconds.size() ? std::to_string(kBoundsInMicroseconds[i]) : "+Inf";
      add(total += histogram.counts[i], fmt::format(R"({},le="{}")", labels, bound), "_bucket");
    }
    add(histogram.sum, labels, "_sum");
    add(total, labels, "_count");
  }
  return page;
}

}  // namespace reckon::serve
