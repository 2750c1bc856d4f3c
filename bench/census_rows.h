// The first rows of a census file, in the forms that callers of its export use.
#pragma once

#include <reckon/reckon.h>

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace census {

namespace rk = reckon;

struct Row {
  rk::Nest raw;
  rk::Nest example;
  std::string json;
};

/// Each has the fields that the export takes.
inline std::vector<Row> read_rows(const std::string& path, const rk::Predictor& model, size_t count) {
  const std::vector<std::string> names{
      "age",          "workclass", "fnlwgt", "education",    "education_num", "marital_status", "occupation",
      "relationship", "race",      "sex",    "capital_gain", "capital_loss",  "hours_per_week"};
  const std::map<std::string, rk::TensorInfo>& inputs = model.signatures().at("raw:predict").inputs;
  std::vector<Row> rows;
  std::ifstream file(path);
  for (std::string line; rows.size() < count && std::getline(file, line);) {
    if (line.find(',') == std::string::npos) continue;
    std::istringstream cells(line);
    Row& row = rows.emplace_back();
    rk::Example example;
    for (const std::string& name : names) {
      std::string cell;
      std::getline(cells >> std::ws, cell, ',');
      if (!inputs.contains(name)) continue;
      row.json += (row.json.empty() ? "{\"" : ", \"") + name + "\": ";
      if (inputs.at(name).dtype == rk::DType::kString) {
        row.raw.set(name, rk::constant<std::string>({cell}));
        example.features[name] = rk::BytesList{cell};
        row.json += '"' + cell + '"';
      } else {
        row.raw.set(name, rk::constant<float>({std::stof(cell)}));
        example.features[name] = rk::FloatList{std::stof(cell)};
        row.json += cell;
      }
    }
    row.example = {{"examples", rk::constant<std::string>({example.serialize()})}};
    row.json += '}';
  }
  if (rows.empty()) throw rk::InvalidArgument(path + " has no rows.");
  return rows;
}

}  // namespace census
