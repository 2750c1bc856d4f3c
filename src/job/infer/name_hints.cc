#include "job/infer/name_hints.h"

#include <algorithm>
#include <cctype>

#include "job/setting.h"

namespace reckon::job {
namespace {

const Names kCodeWords = {"id", "code", "zip", "zipcode", "postcode", "postalcode", "pincode", "plz"};
const Names kKeyWords = {"id",  "key",    "uuid",   "index",    "idx",        "no",      "nr",
                         "num", "number", "row",    "code",     "serial",     "pk",      "ref",
                         "sku", "user",   "userid", "customer", "customerid", "account", "phone"};
const Names kTimeWords = {"year", "years", "month", "months",    "week", "weeks", "day",  "days",
                          "hour", "hours", "time",  "timestamp", "date", "t",     "step", "age"};

// "customerId" and "Customer ID" both give "customer" and "id".
Names words_in_name(std::string_view name) {
  Names words;
  for (size_t i = 0; i < name.size(); ++i) {
    const auto c = static_cast<unsigned char>(name[i]);
    const auto before = static_cast<unsigned char>(i > 0 ? name[i - 1] : ' ');
    if (!std::isalnum(c)) continue;
    if (!std::isalnum(before) || (std::isupper(c) && std::islower(before))) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(c));
  }
  return words;
}

// Names such as "lines_of_code" and "spend_per_user" are not about their last word.
bool is_named_as(std::string_view name, const Names& endings) {
  const Names words = words_in_name(name);
  const auto is_link = [](const std::string& word) { return word == "of" || word == "per" || word == "by"; };
  return !words.empty() && std::ranges::count(endings, words.back()) > 0 && std::ranges::none_of(words, is_link);
}

}  // namespace

bool is_named_as_code(std::string_view name) { return is_named_as(name, kCodeWords); }

bool is_named_as_key(std::string_view name) {
  return is_named_as(name, kKeyWords) || std::ranges::count(words_in_name(name), "id") > 0;
}

bool is_named_as_time(std::string_view name) { return is_named_as(name, kTimeWords); }

}  // namespace reckon::job
