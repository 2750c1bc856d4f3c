#include "job/setting.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/files.h"
#include "formats/numbers.h"

namespace reckon::job {
namespace {

constexpr std::string_view kPatternCharacters = "*?[]{}\\";

std::string without_underscores(std::string text) {
  std::erase(text, '_');
  return text;
}

std::string fold(std::string_view name) {
  std::string folded;
  for (const unsigned char c : name) {
    if (c != '_' && c != '-') folded += static_cast<char>(std::tolower(c));
  }
  return folded;
}

std::string escape_pattern(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (kPatternCharacters.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

bool Setting::is_spelled_as_integer() const {
  return is(Yaml::Kind::kScalar) && !node_->quoted && node_->text.find('.') == std::string::npos &&
         parse_integer(node_->text);
}

std::string Setting::where() const {
  return fmt::format("{}: {}", nearest_->place(), path_.empty() ? "the job" : path_);
}

Setting Setting::child(const Yaml* node, std::string_view name) const {
  Setting inner(node != nullptr ? *node : *nearest_);
  inner.node_ = node;
  inner.key_ = name;
  inner.path_ = (path_.empty() ? "" : path_ + ".") + list_names({&inner.key_, 1});
  return inner;
}

Setting Setting::operator[](std::string_view name) const {
  if (*this && !is_map()) refuse_value("a map of keys and values");
  return child(*this ? node_->find(name) : nullptr, name);
}

std::vector<Setting> Setting::entries() const {
  if (!*this) return {};
  if (!is_map()) refuse_value("a map of keys and values");
  std::vector<Setting> entries;
  entries.reserve(node_->items.size());
  for (const Yaml& entry : node_->items) entries.push_back(child(&entry, entry.key));
  return entries;
}

std::vector<Setting> Setting::items() const {
  if (!*this) return {};
  if (is_map()) refuse_value("a list, such as [a, b]");
  if (!is_list()) return {*this};
  std::vector<Setting> items;
  for (const Yaml& item : node_->items) {
    Setting& inner = items.emplace_back(item.source ? item : *nearest_);
    inner.node_ = &item;
    inner.path_ = fmt::format("{}[{}]", path_, items.size() - 1);
  }
  return items;
}

void Setting::allow_keys(const Names& known, const Names& unsupported) const {
  for (const Setting& entry : entries()) {
    if (std::ranges::count(known, entry.key()) > 0) continue;
    if (std::ranges::count(unsupported, entry.key()) > 0) {
      if (entry) entry.refuse_unsupported();
      continue;
    }
    const bool lacks_space = entry.key().find_first_of(":=") != std::string::npos;
    fail<JobError>("{}: unknown key {}{}. {}", entry.nearest_->place(), quote(entry.key()),
                   path_.empty() ? "" : " in " + path_,
                   lacks_space ? "Write key: value, with a space after the colon." : suggest(entry.key(), known));
  }
}

std::string Setting::text() const {
  const bool is_spelled_null = is(Yaml::Kind::kNull) && (key_.empty() || !node_->text.empty());
  if (is_spelled_null) return node_->text;
  return scalar("one piece of text, in quotes if it has ? : [ or {");
}

Names Setting::texts() const {
  Names texts;
  for (const Setting& item : items()) texts.push_back(item.text());
  return texts;
}

std::string Setting::path() const {
  const std::string& written = scalar("a path");
  if (written.empty() || written.find('\0') != std::string::npos) refuse_value("a path");
  const char* home = std::getenv("HOME");
  if (written.starts_with("~/") && home != nullptr) return join_path(home, written.substr(2));

  const std::string folder = absolute_path(node_->source->folder);
  const bool is_pattern =
      written.find_first_of(kPatternCharacters) != std::string::npos && !path_exists(join_path(folder, written));
  return absolute_path(join_path(is_pattern ? escape_pattern(folder) : folder, written));
}

char Setting::character() const {
  constexpr std::string_view kWanted = R"(one ASCII character in quotes, such as "|" or "\t")";
  const std::string& written = scalar(kWanted);
  if (written == "\\t" || written == "tab") return '\t';
  if (written.size() != 1 || static_cast<unsigned char>(written[0]) > 127) refuse_value(kWanted);
  return written[0];
}

double Setting::number() const {
  const std::optional<double> value = parse_double(without_underscores(scalar("a number")));
  if (!value || !std::isfinite(*value)) refuse_value("a number");
  if (std::abs(*value) > std::numeric_limits<float>::max()) refuse_value("a number that fits a float32");
  return *value;
}

std::vector<double> Setting::numbers() const {
  std::vector<double> numbers;
  for (const Setting& item : items()) {
    const std::vector<double> inner = item.is_list() ? item.numbers() : std::vector{item.number()};
    numbers.insert(numbers.end(), inner.begin(), inner.end());
  }
  return numbers;
}

int64_t Setting::integer(int64_t least, int64_t most) const {
  const std::string wanted = most != kLargest     ? fmt::format("a whole number from {} to {}", least, most)
                             : least >= -kLargest ? fmt::format("a whole number of at least {}", least)
                                                  : "a whole number";
  const std::string written = without_underscores(scalar(wanted));
  std::optional<int64_t> value = parse_integer(written);
  if (const std::optional<double> real = parse_double(written);
      !value && real && std::abs(*real) <= 0x1p53 && std::trunc(*real) == *real) {
    value = static_cast<int64_t>(*real);  // 1e6
  }
  if (!value || *value < least || *value > most) refuse_value(wanted);
  return *value;
}

std::optional<int64_t> Setting::maybe_integer(int64_t least, int64_t most) const {
  return *this ? std::optional(integer(least, most)) : std::nullopt;
}

std::optional<uint64_t> Setting::maybe_seed() const {
  if (!*this) return std::nullopt;
  constexpr std::string_view kWanted = "a whole number from 0 to 2^64 - 1";
  const std::string written = without_underscores(scalar(kWanted));
  const bool is_hex = written.starts_with("0x");
  const char* end = written.data() + written.size();
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(written.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
  if (stop != end || error != std::errc()) refuse_value(kWanted);
  return value;
}

bool Setting::boolean_or(bool fallback) const {
  if (!*this) return fallback;
  const std::string word = fold(scalar("true or false"));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") refuse_value("true or false");
  return false;
}

size_t Setting::index_among(const Names& names) const {
  const std::string& written = scalar("one of " + list_names(names));
  const auto chosen = std::ranges::find(names, fold(written), fold);
  if (chosen == names.end()) refuse("cannot be {}. {}", quote(written), suggest(written, names));
  return chosen - names.begin();
}

const std::string& Setting::scalar(std::string_view wanted) const {
  if (!is(Yaml::Kind::kScalar)) refuse_value(wanted);
  return node_->text;
}

void Setting::refuse_value(std::string_view wanted) const {
  if (!*this) refuse("is missing. Set it to {}.", wanted);
  refuse("must be {}, not {}.", wanted, is_list() ? "a list" : is_map() ? "a map" : quote(node_->text));
}

void Setting::refuse_unsupported() const { refuse("is not supported in this version of Reckon. Remove it."); }

}  // namespace reckon::job
