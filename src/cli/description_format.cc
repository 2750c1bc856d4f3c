#include "cli/description_format.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/console.h"
#include "cli/json.h"

namespace reckon::cli {
namespace {

using inspect::Description;
using inspect::Descriptions;
using inspect::Fact;

// One long name must not pad every other row.
constexpr size_t kWidestColumn = 100;

struct JsonWriter {
  std::string out;

  void operator()(std::monostate) { out += "null"; }
  void operator()(int64_t count) { out += std::to_string(count); }
  void operator()(float number) { append_json_number(out, number); }
  void operator()(const std::string& text) { append_json_string(out, text); }
  void operator()(const Shape& shape) {
    out += shape.has_rank() ? fmt::format("[{}]", fmt::join(shape.dims(), ", ")) : "null";
  }
  void operator()(const Fact& fact) {
    append_json_string(out, fact.name);
    out += ": ";
    std::visit(*this, fact.content);
  }
  template <class T>
  void operator()(const std::vector<T>& items) {
    constexpr std::string_view kBrackets = std::same_as<T, Fact> ? "{}" : "[]";
    out += kBrackets[0];
    for (const T& item : items) {
      if (&item != items.data()) out += ", ";
      (*this)(item);
    }
    out += kBrackets[1];
  }
};

struct CellText {
  std::string operator()(std::monostate) const { return "-"; }
  std::string operator()(int64_t count) const { return std::to_string(count); }
  std::string operator()(float number) const { return fmt::format("{:.6g}", number); }
  std::string operator()(const std::string& text) const { return text.empty() ? "\"\"" : printable(text); }
  std::string operator()(const Shape& shape) const { return format_as(shape); }
  std::string operator()(const std::vector<std::string>& texts) const {
    return texts.empty() ? "-" : printable(fmt::format("{}", fmt::join(texts, ", ")));
  }
  std::string operator()(const Descriptions& list) const { return list.empty() ? "-" : std::to_string(list.size()); }
};

using Grid = std::vector<std::vector<std::string>>;

size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

void append_grid(std::string& out, const Grid& rows, const std::string& indent) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(characters_in(row[i]), kWidestColumn));
    }
  }
  for (const auto& row : rows) {
    out += indent;
    for (size_t i = 0; i + 1 < row.size(); ++i) out += fmt::format("{:{}}  ", row[i], widths[i]);
    out += row.back() + '\n';
  }
}

bool is_list(const Fact& fact) { return std::holds_alternative<Descriptions>(fact.content); }

void append_table(std::string& out, const Descriptions& list, const std::string& indent) {
  Grid rows(list.size() + 1);
  for (size_t column = 0; column < list.front().size(); ++column) {
    rows[0].push_back(list.front()[column].name);
    for (size_t i = 0; i < list.size(); ++i) rows[i + 1].push_back(std::visit(CellText(), list[i][column].content));
  }
  append_grid(out, rows, indent);
}

void append_description(std::string& out, const Description& description, const std::string& indent) {
  Grid plain;
  for (const Fact& fact : description) {
    if (!is_list(fact)) plain.push_back({fact.name, std::visit(CellText(), fact.content)});
  }
  append_grid(out, plain, indent);
  for (const Fact& fact : description) {
    const auto* list = std::get_if<Descriptions>(&fact.content);
    if (!list || list->empty()) continue;
    out += fmt::format("{}{}{}\n", indent.empty() ? "\n" : "", indent, fact.name);
    if (std::ranges::none_of(list->front(), is_list)) {
      append_table(out, *list, indent + "  ");
      continue;
    }
    for (const Description& item : *list) {
      if (&item != list->data()) out += '\n';
      append_description(out, item, indent + "  ");
    }
  }
}

}  // namespace

std::string format_text(const Description& description) {
  std::string text;
  append_description(text, description, "");
  return text;
}

std::string format_json(const Description& description) {
  JsonWriter writer;
  writer(description);
  return writer.out + '\n';
}

}  // namespace reckon::cli
