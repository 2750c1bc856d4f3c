#include "cli/prediction_format.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <optional>
#include <set>
#include <utility>

#include "base/messages.h"
#include "cli/json.h"
#include "formats/csv_writer.h"
#include "graph/node.h"
#include "job/kept_key.h"

namespace reckon::cli {
namespace {

struct Series {
  Series(std::string key, const Tensor& tensor)
      : name(std::move(key)),
        elements(value_of(tensor)),
        is_vector(elements.shape().rank() > 1),
        width(elements.shape().slice(1).num_elements()) {}

  std::string name;
  Value elements;
  bool is_vector;
  int64_t width;
};

std::vector<Series> split(const Nest& batch, const std::vector<std::string>& kept) {
  std::vector<Series> all;
  all.reserve(batch.keys().size());
  for (const std::string& field : kept) all.emplace_back(field, batch.at(job::kept_key(field)));
  for (const std::string& key : batch.keys()) {
    if (std::ranges::count(kept, key, job::kept_key) == 0) all.emplace_back(key, batch.at(key));
  }
  return all;
}

std::optional<int64_t> first_row_not_finite(const std::vector<Series>& all) {
  for (const Series& series : all) {
    for (int64_t i = 0; is_floating(series.elements.dtype()) && i < series.elements.size(); ++i) {
      if (!std::isfinite(series.elements.number<double>(i))) return i / series.width;
    }
  }
  return std::nullopt;
}

std::vector<std::string> output_names(const std::vector<Series>& all, Format format) {
  std::vector<std::string> names;
  for (const Series& series : all) {
    const bool is_spread = format == Format::kCsv && series.width > 1;
    for (int64_t i = 0; i < (is_spread ? series.width : 1); ++i) {
      names.push_back(is_spread ? fmt::format("{}_{}", series.name, i) : series.name);
    }
  }
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) {
      fail("--keep {} clashes with the prediction of that name. Rename the field, or leave it out.", quote(name));
    }
  }
  return names;
}

void append_number(std::string& out, auto number) {
  std::array<char, 32> digits;
  out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number) - digits.data());
}

void append_float(std::string& out, std::floating_point auto number, Format format) {
  if (std::isfinite(number)) return append_number(out, number);
  out += format == Format::kJsonLines ? "null" : std::isnan(number) ? "nan" : number < 0 ? "-inf" : "inf";
}

void append_element(std::string& out, const Value& elements, int64_t i, Format format) {
  switch (elements.dtype()) {
    case DType::kString:
      return (format == Format::kCsv ? append_csv_cell : append_json_string)(out, elements.string(i));
    case DType::kFloat32:
      return append_float(out, elements.data<float>()[i], format);
    case DType::kFloat64:
      return append_float(out, elements.data<double>()[i], format);
    default:
      return append_number(out, elements.number<int64_t>(i));
  }
}

void append_elements(std::string& out, const Series& series, int64_t row, Format format) {
  for (int64_t i = 0; i < series.width; ++i) {
    if (i > 0) out += ',';
    if (i > 0 && format == Format::kJsonLines) out += ' ';
    append_element(out, series.elements, row * series.width + i, format);
  }
}

void append_csv_row(std::string& out, const std::vector<Series>& all, int64_t row) {
  for (const Series& series : all) {
    append_elements(out, series, row, Format::kCsv);
    out += ',';
  }
  out.back() = '\n';
}

void append_json_row(std::string& out, const std::vector<Series>& all, int64_t row) {
  for (const Series& series : all) {
    out += &series == &all.front() ? "{" : ", ";
    append_json_string(out, series.name);
    out += series.is_vector ? ": [" : ": ";
    append_elements(out, series, row, Format::kJsonLines);
    if (series.is_vector) out += ']';
  }
  out += "}\n";
}

}  // namespace

std::string PredictionFormatter::format(const Nest& batch) {
  const std::vector<Series> all = split(batch, kept_);
  std::string out;
  if (const auto row = has_warned_ ? std::nullopt : first_row_not_finite(all)) {
    has_warned_ = true;
    notice("The prediction for row {} is NaN or infinite, as later ones may be. Look for a huge number in that row.",
           rows_ + *row + 1);
  }
  if (rows_ == 0) {
    const std::vector<std::string> names = output_names(all, format_);
    if (format_ == Format::kCsv) {
      for (const std::string& name : names) {
        append_csv_cell(out, name);
        out += ',';
      }
      out.back() = '\n';
    }
  }
  for (size_t i = 0; format_ == Format::kCsv && i < all.size(); ++i) {
    if (rows_ == 0) widths_.push_back(all[i].width);
    if (widths_[i] == all[i].width) continue;
    fail("The size of {} varies, so it fits no CSV file. Use --json.", quote(all[i].name));
  }
  const int64_t rows = batch.items().front().tensor().shape()[0];
  for (int64_t row = 0; row < rows; ++row) (format_ == Format::kCsv ? append_csv_row : append_json_row)(out, all, row);
  rows_ += rows;
  return out;
}

}  // namespace reckon::cli
