#include "job/infer/draft.h"

#include <algorithm>
#include <array>

#include "formats/letters.h"

namespace reckon::job {
namespace {

constexpr size_t kLongestDraftLine = 100;
constexpr size_t kFarthestComment = 76;

const Source kDraftSource{.name = "the inferred job", .folder = ".", .has_lines = false};

// YAML 1.1, which many programs still read, has booleans among these.
constexpr std::array kYamlWords{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};

struct DraftLine {
  std::string code;
  std::string comment;
};

void append_lines(std::vector<DraftLine>& lines, const Yaml& entry, size_t depth, std::string comment) {
  const std::string start = fmt::format("{:{}}{}:", "", 2 * depth, format_flow(text_node(entry.key)));
  const std::string flow = fmt::format("{} {}", start, format_flow(entry));
  const bool has_maps = std::ranges::count(entry.items, Yaml::Kind::kMap, &Yaml::kind) > 0;
  if (entry.kind != Yaml::Kind::kMap || !has_maps || flow.size() <= kLongestDraftLine) {
    lines.push_back({flow, std::move(comment)});
    return;
  }
  lines.push_back({start, std::move(comment)});
  for (const Yaml& item : entry.items) append_lines(lines, item, depth + 1, "");
}

}  // namespace

Yaml text_node(std::string text) {
  const std::string lower = lower_ascii(text);
  const bool is_word = lower[0] >= 'a' && lower[0] <= 'z' && std::ranges::count(kYamlWords, lower) == 0;
  return is_word ? Yaml::plain(std::move(text)) : Yaml::string(std::move(text));
}

Yaml list_node(const Names& texts) {
  Yaml list{.kind = Yaml::Kind::kList};
  std::ranges::transform(texts, std::back_inserter(list.items), text_node);
  return list;
}

std::string with_commas(int64_t count) {
  std::string digits = std::to_string(count);
  for (auto end = std::ssize(digits) - 3; end > 0; end -= 3) digits.insert(end, ",");
  return digits;
}

Draft::Draft()
    : document_(parse_yaml("{data: {}, columns: {}, model: {}, train: {}, eval: {}, run: {}}", kDraftSource)) {}

void Draft::put(const std::string& section, const std::string& key, std::string_view value, std::string comment) {
  put(section, key, parse_yaml(value, kDraftSource), std::move(comment));
}

void Draft::put(const std::string& section, const std::string& key, Yaml value, std::string comment) {
  if (!value.source) value.source = document_.source;
  for (Yaml& item : value.items) item.source = value.source;
  document_.find(section)->set(key, std::move(value));
  comments_[{section, key}] = std::move(comment);
}

Yaml& Draft::map_at(const std::string& section, const std::string& key, std::string comment) {
  if (document_.find(section)->find(key) == nullptr) put(section, key, "{}", std::move(comment));
  return *document_.find(section)->find(key);
}

void Draft::override_with(const std::string& assignment) {
  apply_override(document_, assignment);
  std::erase_if(comments_, [&](const auto& entry) {
    return assignment.starts_with(fmt::format("{}.{}=", entry.first.first, entry.first.second));
  });
}

void Draft::append_section(std::string& out, const Yaml& section) const {
  std::vector<DraftLine> lines;
  for (const Yaml& entry : section.items) {
    const auto comment = comments_.find({section.key, entry.key});
    append_lines(lines, entry, 1, comment == comments_.end() ? "" : comment->second);
  }
  size_t width = 0;
  for (const auto& [code, comment] : lines) {
    if (!comment.empty() && code.size() <= kFarthestComment) width = std::max(width, code.size());
  }
  out += fmt::format("\n{}:\n", format_flow(text_node(section.key)));
  for (const auto& [code, comment] : lines) {
    out += comment.empty() ? code + '\n' : fmt::format("{:{}}  # {}\n", code, width, comment);
  }
  if (const auto remarks = remarks_.find(section.key); remarks != remarks_.end()) {
    for (const std::string& line : remarks->second) out += fmt::format("  # {}\n", line);
  }
}

std::string Draft::text() const {
  std::string out;
  if (const auto heading = remarks_.find(""); heading != remarks_.end()) {
    for (const std::string& line : heading->second) out += fmt::format("# {}\n", line);
  }
  for (const Yaml& section : document_.items) {
    if (section.kind != Yaml::Kind::kMap) {
      out += fmt::format("\n{}: {}\n", format_flow(text_node(section.key)), format_flow(section));
    } else if (!section.items.empty()) {
      append_section(out, section);
    }
  }
  return out;
}

}  // namespace reckon::job
