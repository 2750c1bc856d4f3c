#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <tuple>

#include "report/page/parts.h"
#include "report/wording.h"

namespace reckon::report {
namespace {

using profile::Kind;

constexpr int kSparkBins = 24;
constexpr double kNotableShare = 0.2;

std::string kind_name(const profile::Field& field) {
  constexpr std::array kNames{"empty", "boolean", "number", "date", "category", "text"};
  return fmt::format("{}{}", kNames.at(static_cast<size_t>(field.kind)), field.separator ? " list" : "");
}

std::string field_number(double number, const profile::Field& field) {
  if (field.kind != Kind::kDate) {
    return number == std::trunc(number) && std::abs(number) < 1e15 ? with_decimals(number, 0) : rounded(number, 4);
  }
  const std::chrono::year_month_day day(std::chrono::sys_days(std::chrono::days(std::lround(std::floor(number)))));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()));
}

// A hundredth of the values lies between two percentiles, and is spread evenly over the bins there. Far outliers
// would leave one bar, so then the outermost hundredths go into the outermost bins.
std::vector<double> spark_heights(const profile::Numbers& numbers) {
  double low = numbers.min, range = numbers.max - numbers.min;
  const bool has_few_values = numbers.are_whole && range < kSparkBins;
  if (numbers.percentiles.size() > 2 && !has_few_values) {
    const double first = numbers.percentiles[1], inner = numbers.percentiles.end()[-2] - first;
    if (inner > 0 && inner < range / 2) std::tie(low, range) = std::pair(first, inner);
  }
  std::vector<double> heights(has_few_values ? static_cast<size_t>(range) + 1 : kSparkBins);
  const auto bins = static_cast<double>(heights.size());
  const auto position = [&](double value) {
    return bins * (range > 0 && std::isfinite(range) ? std::clamp((value - low) / range, 0.0, 1 - 1e-9) : 0.5);
  };
  for (size_t i = 1; i < numbers.percentiles.size(); ++i) {
    const double from = position(numbers.percentiles[i - 1]), to = position(numbers.percentiles[i]);
    for (auto bin = static_cast<size_t>(from); bin <= static_cast<size_t>(to); ++bin) {
      const auto edge = static_cast<double>(bin);
      heights[bin] += to > from ? (std::min(to, edge + 1) - std::max(from, edge)) / (to - from) : 1;
    }
  }
  return heights;
}

Html spread_of_numbers(const profile::Field& field) {
  const profile::Numbers& numbers = field.numbers;
  const std::vector<double> heights = spark_heights(numbers);
  const double tallest = std::max(std::ranges::max(heights), 1.0);
  Html bars;
  for (size_t i = 0; i < heights.size(); ++i) {
    if (heights[i] > 0) bars += html("M{}.08 24v-{:.1f}h.84V24", i, 1 + 23 * heights[i] / tallest);
  }
  const Html spread = field.kind == Kind::kDate ? Html()
                                                : html(" <span>· mean</span> {} <span>± {}</span>",
                                                       field_number(numbers.mean, field), rounded(numbers.stddev));
  return html(R"(<svg class="spark" role="img" aria-label="Histogram" viewBox="0 0 {} 24" preserveAspectRatio="none">)"
              R"(<path class="bars c0" d="{}"/></svg></td><td class="values">{} <span>to</span> {}{})",
              heights.size(), bars, field_number(numbers.min, field), field_number(numbers.max, field), spread);
}

Html commonest_values(const profile::Field& field) {
  Html segments, names;
  for (size_t i = 0; i < std::min<size_t>(field.commonest.size(), 8); ++i) {
    const auto& [value, count] = field.commonest[i];
    const double share = static_cast<double>(count) / static_cast<double>(field.values);
    segments += html(R"(<i style="width:{:.1f}%;opacity:{:.2f}"></i>)", 100 * share, std::pow(0.72, i));
    if (i < 3) {
      names +=
          html("{}{} <span>{}</span>", i > 0 ? html("<span> · </span>") : Html(), user_text(value, 60), percent(share));
    }
  }
  return html(R"(<span class="stack">{}</span></td><td class="values">{})", segments, names);
}

Html share_cell(std::optional<double> share, double notable = kNotableShare) {
  const char* style = share >= notable ? " high" : share > 0 ? "" : " none";
  return html(R"(<td class="number{}">{}</td>)", style, share ? percent(*share) : "");
}

Html field_row(const FieldSummary& summary, int64_t rows) {
  constexpr std::array kRoles{"label", "", "weight", "unused"};
  const profile::Field& field = summary.profile;
  const std::string_view role = kRoles.at(static_cast<size_t>(summary.role));
  const bool has_range = field.kind == Kind::kNumber || field.kind == Kind::kDate;
  return html(R"(<tr><th scope="row">{}</th><td>{}{}</td>{}{}<td class="number">{}</td><td>{}</td></tr>)",
              user_text(field.name), kind_name(field),
              role.empty() ? Html() : html(R"( <mark class="{0}">{0}</mark>)", role),
              share_cell(static_cast<double>(field.missing) / static_cast<double>(rows)),
              share_cell(summary.unknown_share), with_decimals(static_cast<double>(field.distinct), 0),
              has_range ? spread_of_numbers(field) : commonest_values(field));
}

Html collision_row(const Collisions& column) {
  const auto number = [](int64_t count) {
    return html(R"(<td class="number">{}</td>)", with_decimals(static_cast<double>(count), 0));
  };
  Html example;
  for (const std::string& value : column.example) {
    example += (example.empty() ? Html() : html(" <span>and</span> ")) + user_text(value);
  }
  return html(R"(<tr><th scope="row">{}</th>{}{}{}{}{}<td class="values">{}</td></tr>)", user_text(column.column),
              number(column.values), number(column.buckets), number(column.used), number(column.sharing),
              share_cell(column.blurred_share, kManyBlurred), example);
}

}  // namespace

Html show_table(const Table& table) {
  Html rows;
  for (const FieldSummary& field : table.fields) rows += field_row(field, table.rows) + html("\n");
  const bool is_cut = std::ssize(table.fields) < table.field_count;
  return figure(
      "fields",
      html("{} and {} in {}", counted(table.rows, "row"), counted(table.field_count, "field"), user_text(table.files)),
      html(R"(<div class="scroll"><table class="listing fields"><thead><tr><th>Field</th><th>Kind</th>)"
           R"(<th class="number">Missing</th><th class="number">Unknown</th><th class="number">Distinct</th>)"
           R"(<th>Values</th><th></th></tr></thead>{}</table></div>)",
           rows),
      html("Unknown is the share of the scored rows’ values that are out of the model’s vocabulary. Large counts of "
           "distinct values are estimates, and a histogram’s outer bars take in far outliers.{}",
           is_cut ? html(" Only the {} most important fields are listed.", table.fields.size()) : Html()));
}

Html show_hashing(const Hashing& hashing) {
  if (hashing.columns.empty()) return {};
  Html rows;
  for (const Collisions& column : hashing.columns) rows += collision_row(column) + html("\n");
  return figure(
      "collisions", html("Hash collisions"),
      html(
          R"(<div class="scroll"><table class="listing collisions"><thead><tr><th>Column</th><th class="number">Values</th>)"
          R"(<th class="number">Buckets</th><th class="number">In use</th><th class="number">Colliding</th>)"
          R"(<th class="number">Blurred</th><th>In one bucket</th></tr></thead>{}</table></div>)",
          rows),
      html("Values that collide in a bucket look the same to the model. Blurred is how often a row’s value shares its "
           "bucket with a commoner one; if that is high, raise <code>hash_bucket_size</code>. Counted in {}{}.",
           hashing.is_whole ? "" : "the first ", counted(hashing.rows, "row")));
}

}  // namespace reckon::report
