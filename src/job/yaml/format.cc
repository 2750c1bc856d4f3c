// yaml-cpp's emitter would replace bytes that are not UTF-8, which a table's categories may well hold.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "job/yaml/tree.h"

namespace reckon::job {
namespace {

bool is_safe_without_quotes(std::string_view text) {
  const auto is_safe = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.' || c == '+' || c == '-'; };
  return std::ranges::all_of(text, is_safe) && text.find_first_not_of(".-") != std::string_view::npos;
}

std::string format_text(std::string_view text, bool quoted) {
  if (!quoted && is_safe_without_quotes(text)) return std::string(text);
  std::string out = "\"";
  for (const char byte : text) {
    if (std::iscntrl(static_cast<unsigned char>(byte))) {
      out += byte == '\t' ? "\\t" : fmt::format("\\x{:02x}", byte);
    } else {
      if (byte == '"' || byte == '\\') out += '\\';
      out += byte;
    }
  }
  return out + '"';
}

void append_block(std::string& out, const Yaml& map, size_t depth) {
  for (const Yaml& entry : map.items) {
    out += fmt::format("{:{}}{}:", "", 2 * depth, format_text(entry.key, false));
    if (depth == 0 && entry.kind == Yaml::Kind::kMap && !entry.items.empty()) {
      out += '\n';
      append_block(out, entry, depth + 1);
    } else {
      out += fmt::format(" {}\n", format_flow(entry));
    }
  }
}

}  // namespace

std::string format_flow(const Yaml& node) {
  if (node.kind == Yaml::Kind::kNull) return node.text;
  if (node.kind == Yaml::Kind::kScalar) return format_text(node.text, node.quoted);
  const bool is_map = node.kind == Yaml::Kind::kMap;
  std::string out;
  for (const Yaml& item : node.items) {
    if (!out.empty()) out += ", ";
    if (is_map) out += format_text(item.key, false) + ": ";
    const std::string value = format_flow(item);
    out += value.empty() && !is_map ? "\"\"" : value;
  }
  return is_map ? '{' + out + '}' : '[' + out + ']';
}

std::string format_yaml(const Yaml& map) {
  std::string out;
  append_block(out, map, 0);
  return out;
}

}  // namespace reckon::job
