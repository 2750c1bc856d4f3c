// Overrides as a command line has them: a=1,name=x,list=[1,2],other[0]=3. Each value is read as the type of its name.
#include <algorithm>
#include <set>

#include "base/messages.h"
#include "estimator/hparams_text.h"
#include "formats/numbers.h"

namespace reckon {
namespace {

using Type = HParam::Type;

constexpr std::string_view kSpace = " \t\r\n";

std::optional<int64_t> parse_whole(std::string_view text) {
  return text.find('.') == std::string_view::npos ? parse_integer(text) : std::nullopt;
}

std::optional<HParam::Item> parse_item(std::string_view text, Type type) {
  const auto is_wanted = [&](Type candidate) { return type == candidate || type == Type::kNone; };
  if (const auto whole = parse_whole(text); whole && is_wanted(Type::kInteger)) return *whole;
  if (const auto real = parse_double(text); real && is_wanted(Type::kReal)) return *real;
  if (is_wanted(Type::kBool) && (text == "true" || text == "True" || text == "1")) return true;
  if (is_wanted(Type::kBool) && (text == "false" || text == "False" || text == "0")) return false;
  if (is_wanted(Type::kString)) return std::string(text);
  return std::nullopt;
}

class Assignments {
 public:
  Assignments(std::string_view text, HParams params) : rest_(text), params_(std::move(params)) {}

  HParams apply() && {
    while (skip_space(), !rest_.empty()) {
      assign();
      if (!take(',') && !rest_.empty()) refuse("a comma");
    }
    return std::move(params_);
  }

 private:
  void assign() {
    clause_ = rest_;
    name_ = word("=[,");
    if (name_.empty()) refuse("a name");
    const std::optional<std::string_view> index = take('[') ? std::optional(word("]=,")) : std::nullopt;
    if (index && !take(']')) refuse("\"]\"");
    if (!take('=')) refuse("\"=\"");
    const HParam& old = params_.at(name_);
    const std::optional<int64_t> place = index ? std::optional(place_in(old, *index)) : std::nullopt;
    const bool is_repeat = place ? done_.contains({name_, std::nullopt}) : names_.contains(name_);
    if (is_repeat || !done_.emplace(name_, place).second) {
      fail("The parameter {} is set twice. Keep one.", quote(name_));
    }
    names_.insert(name_);
    params_.set_hparam(name_, place ? with_item(old, *place) : value(old));
  }

  [[nodiscard]] int64_t place_in(const HParam& list, std::string_view index) const {
    if (!list.is_list()) fail("The parameter {} is {}, and takes no index.", quote(name_), describe_type(list));
    const int64_t place = parse_whole(index).value_or(-1);
    if (place < 0 || place >= std::ssize(list.items())) {
      fail("The parameter {} has {} items, and so no index {}. To change its length, set the whole list.", quote(name_),
           list.items().size(), quote(index));
    }
    return place;
  }

  HParam with_item(const HParam& list, int64_t place) {
    std::vector<HParam::Item> items = list.items();
    items[place] = item(list);
    return {std::move(items), list.type()};
  }

  HParam value(const HParam& old) {
    if (take('[') != old.is_list()) {
      fail("The parameter {} is {}, so its value goes {} brackets: {}", quote(name_), describe_type(old),
           old.is_list() ? "in" : "without", quote(clause_));
    }
    if (!old.is_list()) return item(old);
    std::vector<HParam::Item> items;
    while (!take(']')) {
      if (rest_.empty()) refuse("\"]\"");
      items.push_back(item(old));
      if (!take(',') && !rest_.starts_with(']')) refuse("a comma or \"]\"");
    }
    return {std::move(items), old.type()};
  }

  HParam::Item item(const HParam& old) {
    skip_space();
    const bool is_quoted = rest_.starts_with('"') || rest_.starts_with('\'');
    const std::string text = is_quoted ? quoted() : std::string(word(",[]"));
    if (auto parsed = parse_item(text, is_quoted && old.type() == Type::kNone ? Type::kString : old.type())) {
      return *std::move(parsed);
    }
    fail("The parameter {} is {}, and cannot take {}.", quote(name_), describe_type(old), quote(text));
  }

  // A backslash takes the meaning from a quote or a backslash after it.
  std::string quoted() {
    const char mark = rest_[0];
    std::string text;
    for (size_t i = 1; i < rest_.size(); ++i) {
      if (rest_[i] == mark) {
        rest_.remove_prefix(i + 1);
        return text;
      }
      if (rest_[i] == '\\' && i + 1 < rest_.size() && (rest_[i + 1] == mark || rest_[i + 1] == '\\')) ++i;
      text += rest_[i];
    }
    rest_ = {};
    refuse("a closing quote");
  }

  // Up to one of `stops`, without the space around it.
  std::string_view word(std::string_view stops) {
    skip_space();
    const std::string_view text = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(text.size());
    return text.substr(0, text.find_last_not_of(kSpace) + 1);
  }

  bool take(char mark) {
    skip_space();
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpace), rest_.size())); }

  [[noreturn]] void refuse(std::string_view expected) const {
    fail("The parameters {} lack {} {}. Write them as in a=1,b=[2,3],c=\"x,y\".", quote(clause_), expected,
         rest_.empty() ? "at their end" : "before " + quote(rest_));
  }

  std::string_view rest_;
  std::string_view clause_;
  std::string name_;
  HParams params_;
  std::set<std::string> names_;
  std::set<std::pair<std::string, std::optional<int64_t>>> done_;
};

}  // namespace

HParams& HParams::parse(std::string_view assignments) { return *this = Assignments(assignments, *this).apply(); }

}  // namespace reckon
