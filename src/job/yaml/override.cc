#include <algorithm>
#include <cctype>
#include <utility>

#include "base/messages.h"
#include "formats/numbers.h"
#include "job/yaml/tree.h"

namespace reckon::job {
namespace {

constexpr int kMostKeys = 32;

// The first key of a dotted path. A key that exists may hold dots itself, as the column "Sepal.Length" does.
std::string_view first_key(const Yaml& map, std::string_view path) {
  for (std::string_view key = path;; key = key.substr(0, key.rfind('.'))) {
    if (map.find(key) != nullptr || key.find('.') == std::string_view::npos) return key;
  }
}

void assign(Yaml& node, std::string_view path, Yaml value) {
  const Yaml empty{.source = value.source};
  if (node.kind == Yaml::Kind::kScalar) {
    if (!node.key.ends_with("optimizer") && node.key != "initializer") {
      fail("{}: {} holds one value, so it has no key {}.", empty.place(), quote(node.key), quote(path));
    }
    node.set("type", Yaml(node));  // `optimizer: adam` is short for a map.
  }
  const std::string key(first_key(node, path));
  const bool is_last = key.size() == path.size();
  if (key.empty()) fail("{}: a key is empty. Write KEY=VALUE, as in train.batch_size=64.", empty.place());

  Yaml* child = node.find(key);
  if (node.kind == Yaml::Kind::kList) {
    const int64_t index = parse_integer(key).value_or(-1);
    if (index < 0 || index >= std::ssize(node.items)) {
      fail("{}: {} is a list of {}, so it has no item {}. Count from 0, or set the whole list.", empty.place(),
           quote(node.key), node.items.size(), quote(key));
    }
    child = &node.items[index];
  } else if (child == nullptr) {
    if (is_last && node.key == "columns" && value.kind == Yaml::Kind::kNull) {
      warn("{}: there is no column {} to remove. Check its spelling and case.", empty.place(), quote(key));
    }
    child = &node.set(key, empty);
  }
  if (!is_last) return assign(*child, path.substr(key.size() + 1), std::move(value));
  value.key = child->key;
  *child = std::move(value);
}

}  // namespace

void apply_override(Yaml& document, std::string_view assignment) {
  const std::string quoted = quote(assignment);
  const bool is_plain = quoted.size() == assignment.size() + 2;
  const Source source{
      .name = fmt::format("--set {}", is_plain ? assignment : quoted), .folder = ".", .has_lines = false};

  const size_t equals = assignment.find('=');
  const std::string_view path = assignment.substr(0, equals);
  if (equals == std::string_view::npos || std::ranges::count(path, '.') >= kMostKeys) {
    fail("{}: write KEY=VALUE, as in train.batch_size=64.", source.name);
  }
  std::string value(assignment.substr(equals + 1));
  // A delimiter such as , or | would be YAML syntax.
  if (value.size() == 1 && value != "~" && !std::isalnum(static_cast<unsigned char>(value[0]))) {
    value = format_flow(Yaml::string(value));
  }
  assign(document, path, parse_yaml(value, source));
}

}  // namespace reckon::job
