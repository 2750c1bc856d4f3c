#include "report/analysis/job_text.h"

#include <fmt/format.h>

namespace reckon::report {
namespace {

constexpr size_t kMostItemsShown = 20;
constexpr size_t kMostEntriesShown = 200;

void abridge(job::Yaml& node) {
  const size_t most = node.kind == job::Yaml::Kind::kMap ? kMostEntriesShown : kMostItemsShown;
  if (node.items.size() > most + 1) {
    job::Yaml rest = job::Yaml::string(fmt::format("… and {} more", node.items.size() - most));
    rest.key = "…";
    node.items.resize(most);
    node.items.push_back(std::move(rest));
  }
  for (job::Yaml& item : node.items) abridge(item);
}

}  // namespace

std::string abridged_yaml(job::Yaml document) {
  abridge(document);
  return job::format_yaml(document);
}

}  // namespace reckon::report
