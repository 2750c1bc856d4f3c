#include "estimator/export_origin.h"

#include <iomanip>
#include <sstream>

#include "base/files.h"
#include "base/messages.h"
#include "formats/numbers.h"
#include "saved_model/folder.h"

namespace reckon {
namespace {

constexpr std::string_view kOriginHeading = "reckon export origin, version 1";

std::string in_quotes(const std::string& name) { return (std::ostringstream() << std::quoted(name)).str(); }

}  // namespace

std::string to_text(const ExportOrigin& origin) {
  std::string text =
      fmt::format("{}\nfingerprint {}\nglobal_step {}\nevaluation {} {}\n", kOriginHeading, origin.fingerprint,
                  origin.evaluation.global_step, in_quotes(origin.eval_name), origin.evaluation.examples);
  for (const auto& [name, value] : origin.evaluation.metrics) {
    text += fmt::format("metric {} {}\n", in_quotes(name), value);
  }
  return text + "end\n";
}

std::optional<ExportOrigin> read_origin(const std::string& export_dir) {
  const std::string path = join_path(join_path(export_dir, kExtraFolder), ExportOrigin::kFileName);
  if (!path_exists(path)) return std::nullopt;
  const std::string text = read_file(path);
  std::istringstream words(text);
  ExportOrigin origin;
  std::string key, name, value;
  std::getline(words, key) >> key >> origin.fingerprint >> key >> origin.evaluation.global_step >> key >>
      std::quoted(origin.eval_name) >> origin.evaluation.examples;
  while (words >> key >> std::quoted(name) >> value) origin.evaluation.metrics[name] = parse_double(value).value_or(0);
  if (to_text(origin) != text) {
    fail<DataLoss>("{} is damaged or from a later version of Reckon. Move that export away.", path);
  }
  return origin;
}

}  // namespace reckon
