#include "checkpoint/damage.h"

#include <mutex>
#include <ranges>
#include <set>

#include "base/files.h"
#include "base/messages.h"
#include "base/thread_pool.h"
#include "checkpoint/folder.h"
#include "checkpoint/held.h"
#include "checkpoint/training_state.h"

namespace reckon {
namespace {

// The remedy is a message's last sentence.
std::string without_remedy(std::string_view message) {
  const size_t end = message.rfind(". ");
  return std::string(end == std::string_view::npos ? message : message.substr(0, end + 1));
}

std::vector<Damage> newest_damaged(const std::vector<std::string>& prefixes, bool counts_state) {
  std::vector<Damage> damaged;
  for (const std::string& prefix : std::views::reverse(prefixes)) {
    std::optional<std::string> fault = find_damage(prefix);
    if (!fault && counts_state && has_damaged_state(prefix)) fault = training_state_path(prefix) + " is damaged.";
    if (!fault) break;
    damaged.push_back({prefix, *std::move(fault)});
  }
  return damaged;
}

}  // namespace

void verify_checkpoint(const std::string& prefix) {
  const auto bundle = open_checkpoint(prefix);
  const std::vector<std::string> names = keys_of(bundle->entries());
  parallel_for(std::ssize(names), [&](int64_t i) { bundle->verify(names[i]); });
}

std::optional<std::string> find_damage(const std::string& prefix) {
  try {
    verify_checkpoint(prefix);
    return std::nullopt;
  } catch (const DataLoss& error) {
    return without_remedy(error.what());
  } catch (const NotFound& error) {
    return without_remedy(error.what());
  } catch (const Unimplemented&) {
    return std::nullopt;  // Whoever needs that part will hear of it.
  }
}

std::optional<std::string> newest_whole_checkpoint(const std::string& folder) {
  const std::vector<std::string> prefixes = with_older_unlisted(list_checkpoints(folder));
  for (const std::string& prefix : std::views::reverse(prefixes)) {
    if (!find_damage(prefix)) return prefix;
  }
  return std::nullopt;
}

std::vector<Damage> find_unfit_to_resume(const std::vector<std::string>& prefixes) {
  std::vector<Damage> damaged = newest_damaged(prefixes, /*counts_state=*/true);
  return damaged.size() < prefixes.size() ? damaged : newest_damaged(prefixes, /*counts_state=*/false);
}

void warn_of_fallback(std::string_view fault, const std::string& used_instead) {
  static std::mutex mutex;
  static auto& told = *new std::set<std::string>;
  const std::string message =
      fmt::format("{} {} {}.", fault,
                  is_initial_checkpoint(used_instead) ? "That leaves the initial weights," : "Using", used_instead);
  std::unique_lock lock(mutex);
  const bool is_new = told.insert(message).second;
  lock.unlock();
  if (is_new) warn("{}", message);
}

// The index goes last, so that after a kill the rest is found to be damaged again.
std::string set_aside(const std::string& prefix) {
  std::string folder = join_path(parent_folder(prefix), "damaged");
  make_folder(folder);
  const std::vector<std::string> paths = checkpoint_files(prefix);
  for (const std::string& path : std::views::reverse(paths)) rename_file(path, join_path(folder, base_name(path)));
  sync_folder(folder);
  return folder;
}

}  // namespace reckon
