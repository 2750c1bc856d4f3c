#include "reckon/estimator/hparams.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "base/messages.h"
#include "estimator/hparams_text.h"

namespace reckon {
namespace {

using Type = HParam::Type;

constexpr size_t kLongestExcerpt = 80;

Type type_of(const HParam::Item& item) { return static_cast<Type>(item.index()); }

void make_real(std::vector<HParam::Item>& items) {
  for (HParam::Item& item : items) {
    if (const auto* whole = std::get_if<int64_t>(&item)) item = static_cast<double>(*whole);
  }
}

std::string excerpt(const HParam& value) {
  const std::string text = (std::ostringstream() << value).str();
  return text.size() > kLongestExcerpt ? text.substr(0, kLongestExcerpt) + "..." : text;
}

// `given`, in the type of `old`.
HParam conform(const std::string& name, const HParam& old, const HParam& given) {
  std::vector<HParam::Item> items = given.items();
  if (old.type() == Type::kReal) make_real(items);
  const bool fits = items.empty() || old.type() == Type::kNone || type_of(items[0]) == old.type();
  if (!fits || given.is_list() != old.is_list()) {
    fail("The parameter {} is {}, and cannot be set to {}, which is {}.", quote(name), describe_type(old),
         excerpt(given), describe_type(given));
  }
  return old.is_list() ? HParam(std::move(items), old.type()) : HParam(items[0]);
}

void print(std::ostream& out, const HParam::Item& item) {
  if (const auto* text = std::get_if<std::string>(&item)) {
    out << std::quoted(*text);
  } else if (const auto* real = std::get_if<double>(&item)) {
    out << real_text(*real);
  } else {
    out << std::visit([](const auto& plain) { return fmt::format("{}", plain); }, item);
  }
}

}  // namespace

std::string real_text(double number) {
  const std::string text = fmt::format("{}", number);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string describe_type(const HParam& value) {
  constexpr std::array kOne{"a bool", "an integer", "a real number", "a string"};
  constexpr std::array kMany{"a list of bools", "a list of integers", "a list of real numbers", "a list of strings",
                             "a list"};
  const auto type = static_cast<size_t>(value.type());
  return value.is_list() ? kMany.at(type) : kOne.at(type);
}

HParam::HParam(std::vector<Item> items, Type type_if_empty)
    : items_(std::move(items)), type_(type_if_empty), is_list_(true) {
  if (std::ranges::find(items_, Type::kReal, type_of) != items_.end()) make_real(items_);
  if (!items_.empty()) type_ = type_of(items_[0]);
  for (const Item& item : items_) {
    if (type_of(item) == type_) continue;
    fail("The items of a list must have one type, and {} has both {} and {}.", excerpt(*this), describe_type(items_[0]),
         describe_type(item));
  }
}

HParams::HParams(std::initializer_list<Map::value_type> settings) {
  for (const auto& [name, value] : settings) add_hparam(name, value);
}

HParams& HParams::override_from_dict(const HParams& overrides) {
  Map changed = values_;
  for (const auto& [name, value] : overrides) changed.insert_or_assign(name, conform(name, at(name), value));
  values_ = std::move(changed);
  return *this;
}

void HParams::add_hparam(const std::string& name, HParam value) {
  if (!values_.emplace(name, std::move(value)).second) fail("The parameter {} is given twice. Keep one.", quote(name));
}

const HParam& HParams::at(const std::string& name) const {
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  fail<NotFound>("There is no parameter {}. {}", quote(name), suggest(name, keys_of(values_)));
}

void HParams::refuse_type(const std::string& name, const HParam& wanted) const {
  const std::string is = describe_type(at(name)), asked = describe_type(wanted);
  fail("The parameter {} is {}, {}, which the type asked for cannot hold: {}.", quote(name), excerpt(at(name)), is,
       is == asked ? "it is too narrow" : "it is " + asked);
}

std::ostream& operator<<(std::ostream& out, const HParam& value) {
  if (value.is_list()) out << '[';
  for (const HParam::Item& item : value.items()) print(out << (&item == value.items().data() ? "" : ","), item);
  return value.is_list() ? out << ']' : out;
}

std::ostream& operator<<(std::ostream& out, const HParams& params) {
  const char* separator = "";
  for (const auto& [name, value] : params) out << std::exchange(separator, ",") << name << '=' << value;
  return out;
}

}  // namespace reckon
