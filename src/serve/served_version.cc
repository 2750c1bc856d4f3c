#include "serve/served_version.h"

#include "job/table_settings.h"

namespace reckon::serve {

ServedVersion::ServedVersion(const ExportVersion& version) : number(version.number), model(version.path) {
  const job::TableSettings table = job::read_table_settings(version.path, {});
  for (const CsvField& feature : table.features) {
    if (feature.separator) separators.emplace(feature.source, *feature.separator);
    if (table.data.type(feature.source) == CellType::kBoolean) booleans.insert(feature.source);
  }
}

}  // namespace reckon::serve
