#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/messages.h"
#include "estimator/hparams_text.h"

namespace reckon {
namespace {

using Json = nlohmann::json;

constexpr int64_t kMostBytes = 16 << 20;

// Takes the parser's events one at a time, so that what nests too deeply is refused where it starts.
class Reader final : public nlohmann::json_sax<Json> {
 public:
  HParams params;

  bool start_object(size_t) override {
    if (has_begun_) refuse("holds an object. Give each value a name of its own, such as \"optimizer.rate\"");
    return has_begun_ = true;
  }
  bool key(std::string& name) override {
    name_ = name;
    return true;
  }
  bool end_object() override { return true; }

  bool start_array(size_t) override {
    if (!has_begun_ || list_) refuse("holds a list in a list. Flatten it");
    list_.emplace();
    return true;
  }
  bool end_array() override {
    const auto make_list = [&] {
      try {
        return HParam(*std::exchange(list_, std::nullopt), HParam::Type::kNone);
      } catch (const InvalidArgument& error) {
        fail("The parameter {} is wrong. {}", quote(name_), error.what());
      }
    };
    params.add_hparam(name_, make_list());
    return true;
  }

  bool boolean(bool value) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override {
    if (!std::in_range<int64_t>(value)) refuse(kTooLarge);
    return add(static_cast<int64_t>(value));
  }
  bool number_float(double value, const std::string& text) override {
    if (text.find_first_not_of("-0123456789") == std::string::npos) refuse(kTooLarge);
    return add(value);
  }
  bool null() override { refuse("is null. Give it a value, or leave it out"); }
  bool binary(binary_t&) override { refuse("is binary"); }

  bool parse_error(size_t, const std::string&, const Json::exception& error) override {
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);
    fail("The parameters are not valid JSON: {}.", reason.substr(0, reason.find("; last read")).substr(0, 200));
  }

 private:
  static constexpr std::string_view kTooLarge = "is too large for a 64-bit integer. Write it as a real number";

  bool add(HParam::Item item) {
    if (!has_begun_) refuse("");
    if (list_) {
      list_->push_back(std::move(item));
    } else {
      params.add_hparam(name_, std::move(item));
    }
    return true;
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    if (!has_begun_) fail("The parameters must be a JSON object, such as {{\"lr\": 0.1}}.");
    fail("The parameter {} {}.", quote(name_), fault);
  }

  bool has_begun_ = false;
  std::string name_;
  std::optional<std::vector<HParam::Item>> list_;
};

void expect_small(int64_t bytes) {
  if (bytes > kMostBytes) {
    fail("The parameters take {}, and the limit is 16 MiB. Keep data in files of its own.",
         format_bytes(static_cast<double>(bytes)));
  }
}

std::string json_of(const std::string& name, const HParam::Item& item) {
  if (const auto* real = std::get_if<double>(&item)) {
    if (!std::isfinite(*real)) fail("The parameter {} is {}, which JSON cannot hold.", quote(name), *real);
    return real_text(*real);
  }
  try {
    return std::visit([](const auto& plain) { return Json(plain).dump(); }, item);
  } catch (const Json::type_error&) {
    fail("The parameter {} has text that is not UTF-8, which JSON cannot hold.", quote(name));
  }
}

// Puts the path before the message of an error in the file's contents.
template <class Use>
void use_file(const std::string& path, const Use& use) {
  const int64_t size = file_size(path);
  const std::string text = size > kMostBytes ? "" : read_file(path);
  try {
    expect_small(size);
    use(text);
  } catch (const InvalidArgument& error) {
    fail("{}: {}", path, error.what());
  } catch (const NotFound& error) {
    fail<NotFound>("{}: {}", path, error.what());
  }
}

}  // namespace

HParams HParams::from_json(std::string_view json) {
  expect_small(std::ssize(json));
  if (json.find('\0') != std::string_view::npos) {
    fail("The parameters are not UTF-8 text; they may be UTF-16. Save them as UTF-8.");
  }
  Reader reader;
  Json::sax_parse(json, &reader, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return std::move(reader.params);
}

HParams HParams::load(const std::string& path) {
  HParams params;
  use_file(path, [&](const std::string& json) { params = from_json(json); });
  return params;
}

std::string HParams::to_json() const {
  std::vector<std::string> lines;
  for (const auto& [name, value] : values_) {
    std::vector<std::string> items;
    for (const HParam::Item& item : value.items()) items.push_back(json_of(name, item));
    lines.push_back(fmt::format("  {}: {}", json_of(name, name),
                                value.is_list() ? fmt::format("[{}]", fmt::join(items, ", ")) : items[0]));
  }
  return lines.empty() ? "{}" : fmt::format("{{\n{}\n}}", fmt::join(lines, ",\n"));
}

void HParams::save(const std::string& path) const {
  const std::string json = to_json() + "\n";
  expect_small(std::ssize(json));
  make_folder(parent_folder(path));
  write_file(path, json);
}

HParams& HParams::parse_json(std::string_view json) { return override_from_dict(from_json(json)); }

HParams& HParams::parse_json_file(const std::string& path) {
  use_file(path, [&](const std::string& json) { parse_json(json); });
  return *this;
}

}  // namespace reckon
