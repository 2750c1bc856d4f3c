#include "serve/routes.h"

#include <algorithm>
#include <cctype>

#include "base/machine.h"
#include "base/messages.h"
#include "formats/json_string.h"
#include "formats/numbers.h"
#include "serve/inference.h"
#include "serve/status.h"

namespace reckon::serve {
namespace {

constexpr int kSmallCallsPerCore = 16;

// Removes `word`, in any case, from the front of `path`.
bool take_word(std::string_view& path, std::string_view word) {
  const auto same = [](char wanted, unsigned char given) { return wanted == std::tolower(given); };
  if (!std::ranges::equal(word, path.substr(0, word.size()), same)) return false;
  path.remove_prefix(word.size());
  return true;
}

bool is_word(std::string_view text, std::string_view word) { return take_word(text, word) && text.empty(); }

std::string_view take_name(std::string_view& path) {
  const std::string_view name = path.substr(0, path.find_first_of("/:"));
  path.remove_prefix(name.size());
  return name;
}

// A client's text inside one of TF Serving's messages, which have no quotes.
std::string unquoted(std::string_view text) {
  const std::string quoted = quote(text);
  return quoted.ends_with('"') ? quoted.substr(1, quoted.size() - 2) : quoted;
}

}  // namespace

/// /v1/models/NAME[/versions/N][ACTION]
struct Routes::Target {
  std::string_view name;
  std::optional<int64_t> version;
  std::string_view action;

  static std::optional<Target> parse(std::string_view path) {
    if (!take_word(path, "/v1/models/")) return std::nullopt;
    Target target{take_name(path)};
    if (take_word(path, "/labels/")) {
      fail("Unrecognized servable version label: {}. This server has no labels.", unquoted(take_name(path)));
    }
    if (take_word(path, "/versions/")) {
      const std::string_view digits = take_name(path);
      if (digits.find_first_not_of("0123456789") == std::string_view::npos) target.version = parse_integer(digits);
      if (!target.version) fail("Failed to convert version: {} to numeric.", unquoted(digits));
    }
    target.action = path;
    return target.name.empty() ? std::nullopt : std::optional(target);
  }
};

void Routes::Lane::lock() {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return free_ > 0; });
  --free_;
}

void Routes::Lane::unlock() {
  const std::lock_guard lock(mutex_);
  ++free_;
  freed_.notify_one();
}

Routes::Routes(std::string name, const Versions& versions, const Listener& listener)
    : name_(std::move(name)),
      versions_(versions),
      listener_(listener),
      small_calls_(kSmallCallsPerCore * usable_cores()),
      large_calls_(usable_cores()) {}

Reply Routes::answer(Request request) {
  try {
    Reply reply = route(std::move(request));
    metrics_.count_reply(reply.status);
    return reply;
  } catch (const std::exception& error) {
    return refuse(status_of(error).http_code, error.what());
  }
}

Reply Routes::refuse(int status, std::string_view reason) {
  metrics_.count_reply(status);
  Reply reply{status, R"({"error": )"};
  append_json_string(reply.body, reason);
  reply.body += "}\n";
  return reply;
}

Reply Routes::route(Request request) {
  std::string_view path = request.path;
  const bool is_get = request.method == "GET" || request.method == "HEAD";
  if (is_get && (path == "/health" || path == "/healthz")) return {.body = "{\"status\": \"ok\"}\n"};
  if (is_get && (path == "/metrics" || path == "/monitoring/prometheus/metrics")) {
    return {.body = metrics_.write(name_, versions_, listener_.connections()),
            .content_type = "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (const std::optional<Target> target = Target::parse(path)) {
    const std::string_view action = target->action;
    if (request.method == "POST" &&
        (is_word(action, ":predict") || is_word(action, ":classify") || is_word(action, ":regress"))) {
      return call_model(*target, std::move(request.body));
    }
    if (is_get && is_word(action, "/metadata")) return {.body = write_metadata(name_, *find_version(*target))};
    if (is_get && action.empty()) {
      if (target->name == name_) return {.body = write_status(name_, versions_, target->version)};
      fail<NotFound>("Could not find any versions of model {}. This server has {}.", unquoted(target->name), name_);
    }
  }
  const std::string fault = fmt::format(
      "{0} {1}. The routes are GET /v1/models/{2} and /v1/models/{2}/metadata, POST /v1/models/{2}:predict, :classify "
      "and :regress, and GET /health and /metrics.",
      request.method, unquoted(path), name_);
  if (take_word(path, "/v1/")) fail("Malformed request: {}", fault);
  fail<NotFound>("There is no route {}", fault);
}

Reply Routes::call_model(const Target& target, std::string body) {
  const auto [api, call] = is_word(target.action, ":predict")    ? std::pair("predict", &predict)
                           : is_word(target.action, ":classify") ? std::pair("classify", &classify)
                                                                 : std::pair("regress", &regress);
  const Clock::time_point start = Clock::now();
  const std::shared_ptr<const ServedVersion> version = find_version(target);
  try {
    const std::lock_guard turn(std::ssize(body) <= kSmallBytes ? small_calls_ : large_calls_);
    Reply reply{.body = call(*version, std::move(body))};
    metrics_.count_call(api, kOk.name, Clock::now() - start);
    return reply;
  } catch (const std::exception& error) {
    metrics_.count_call(api, status_of(error).name, Clock::now() - start);
    throw;
  }
}

std::shared_ptr<const ServedVersion> Routes::find_version(const Target& target) const {
  std::shared_ptr<const ServedVersion> served = versions_.current();
  if (target.name == name_ && target.version.value_or(served->number) == served->number) return served;
  const std::string name = unquoted(target.name);
  fail<NotFound>(
      "Servable not found for request: {}. This server has version {} of {}.",
      target.version ? fmt::format("Specific({}, {})", name, *target.version) : fmt::format("Latest({})", name),
      served->number, name_);
}

}  // namespace reckon::serve
