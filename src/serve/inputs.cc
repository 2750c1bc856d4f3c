#include "serve/inputs.h"

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "serve/field.h"

namespace reckon::serve {
namespace {

using enum Json::Kind;

// Its inputs are the fields of a table, in which NaN, "" and the id -1 are missing values.
bool takes_raw_features(const NamedSignature& signature) { return signature.first.starts_with("raw:"); }

std::vector<Field> fields_of(const ServedVersion& version, const NamedSignature& signature) {
  const auto& inputs = signature.second.inputs;
  std::vector<Field> fields;
  fields.reserve(inputs.size());
  const bool is_raw = takes_raw_features(signature);
  for (const auto& [name, info] : inputs) {
    fields.push_back({name, &info, is_raw, fields.size()});
    fields.back().is_boolean = is_raw && version.booleans.contains(name);
    const auto separator = version.separators.find(name);
    if (is_raw && info.dtype == DType::kString && separator != version.separators.end()) {
      fields.back().separator = separator->second;
    }
  }
  return fields;
}

// Joins the two inputs of each ragged one for which `wanted` holds.
template <class Wanted>
void join_ragged(std::vector<Field>& fields, const Wanted& wanted) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].name.ends_with(kValuesSuffix)) continue;
    const std::string_view key = fields[i].name.substr(0, fields[i].name.size() - kValuesSuffix.size());
    const auto splits = std::ranges::find(fields, fmt::format("{}{}", key, kSplitsSuffix), &Field::name);
    if (splits == fields.end() || !wanted(key)) continue;
    fields[i].name = key;
    fields[i--].splits_place = splits->place;
    fields.erase(splits);  // It sorts before its values.
  }
}

std::vector<std::string> names_of(const std::vector<Field>& fields) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.emplace_back(field.name);
  return names;
}

// For a request that names one signature and has an input of another, such as features in place of an Example.
std::string advise_on_signature(const LoadedExport& model, const NamedSignature& signature, const Json& given) {
  const auto is_meant = [&](const SignatureDef& def) {
    for (const Json& member : given.members()) {
      if (def.inputs.contains(std::string(member.key()))) return true;
    }
    return false;
  };
  if (is_meant(signature.second)) return "";
  for (const auto& [key, other] : model.signatures()) {
    if (other.method_name != kPredictMethod || !is_meant(other)) continue;
    return fmt::format(R"(For these fields, leave out "signature_name", or set it to {}.)", quote(key));
  }
  return "";
}

// For an instance whose `member` is no input. Only an input that it lacks can have been misspelt.
std::string advise_on_extra(const std::vector<Field>& fields, const Json& instance, const Json& member) {
  std::vector<std::string> lacking;
  for (const Field& field : fields) {
    if (!instance.find(field.name)) lacking.emplace_back(field.name);
  }
  if (!lacking.empty()) {
    const std::string guess = suggest(member.key(), lacking);
    return guess.ends_with('?') ? guess : fmt::format("It lacks {}.", list_names(lacking));
  }
  std::vector<std::string> extra;
  for (const Json& other : instance.members()) {
    if (!std::ranges::binary_search(fields, other.key(), {}, &Field::name)) extra.emplace_back(other.key());
  }
  return fmt::format(R"(Leave out what the model does not read: {}. Or send columns as "inputs", which may have more.)",
                     list_names(extra));
}

// Sorts the members of the instances by field: all of the first field's, then all of the second's, and so on.
std::vector<const Json*> cells_of(const LoadedExport& model, const NamedSignature& signature,
                                  const std::vector<Field>& fields, Rows instances) {
  const auto takes = [&] { return fmt::format("{} takes {}.", quote(signature.first), list_names(names_of(fields))); };
  std::vector<const Json*> cells(fields.size() * instances.size());
  for (size_t row = 0; row < instances.size(); ++row) {
    const Json& instance = *instances[row];
    if (!instance.has_fields()) {
      if (fields.size() != 1) fail("Instance {} must be an object, not {}: {}", row, instance.describe(), takes());
      cells[row] = &instance;
      continue;
    }
    for (const Json& member : instance.members()) {
      const auto field = std::ranges::lower_bound(fields, member.key(), {}, &Field::name);
      if (field == fields.end() || field->name != member.key()) {
        const std::string advice = advise_on_signature(model, signature, instance);
        fail("Instance {} has the field {}, which is no input of the signature {}. {}", row, quote(member.key()),
             quote(signature.first), advice.empty() ? advise_on_extra(fields, instance, member) : advice);
      }
      if (std::exchange(cells[(field - fields.begin()) * instances.size() + row], &member) != nullptr) {
        fail("Instance {} has the field {} twice.", row, quote(member.key()));
      }
    }
    if (instance.size() == std::ssize(fields)) continue;
    const auto lacking = std::ranges::find_if(fields, [&](const Field& field) { return !instance.find(field.name); });
    fail("Instance {} lacks the input {}. The signature {}", row, quote(lacking->name), takes());
  }
  return cells;
}

// A model might broadcast a column of one row, and answer as if nothing were wrong.
void expect_equal_rows(const std::vector<Field>& fields, const Values& values) {
  std::optional<std::pair<std::string_view, int64_t>> first;
  for (const Field& field : fields) {
    const Shape& shape = values[field.splits_place.value_or(field.place)].shape();
    if (shape.rank() == 0 || field.name.ends_with(kValuesSuffix)) continue;
    const int64_t rows = shape[0] - (field.splits_place || field.name.ends_with(kSplitsSuffix) ? 1 : 0);
    if (!first) first = {field.name, rows};
    if (rows == first->second) continue;
    fail("Input {} has {} rows, and {} has {}. Give each as many.", quote(first->first), first->second,
         quote(field.name), rows);
  }
}

}  // namespace

std::vector<const Json*> rows_of(const Json& member) {
  if (!member.is(kList)) fail("{} must be a list, not {}.", quote(member.key()), member.describe());
  if (member.size() == 0) fail("{} is empty. Send at least one.", quote(member.key()));
  if (member.size() > kMostRows) {
    fail("{} has {} rows, and the limit is {}. Send fewer at a time.", quote(member.key()), member.size(), kMostRows);
  }
  return member.item_places();
}

Values read_instances(const ServedVersion& version, const NamedSignature& signature, Rows instances) {
  std::vector<Field> fields = fields_of(version, signature);
  join_ragged(fields, [](std::string_view) { return true; });
  std::ranges::sort(fields, {}, &Field::name);
  const std::vector<const Json*> cells = cells_of(version.model, signature, fields, instances);
  Values inputs(signature.second.inputs.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const Rows column = Rows(cells).subspan(i * instances.size(), instances.size());
    read_field_by_rows(fields[i], column, inputs);
  }
  return inputs;
}

Values read_columns(const ServedVersion& version, const NamedSignature& signature, const Json& inputs) {
  std::vector<Field> fields = fields_of(version, signature);
  join_ragged(fields, [&](std::string_view key) { return !inputs.find(fmt::format("{}{}", key, kValuesSuffix)); });
  if (!inputs.has_fields() && fields.size() != 1) {
    fail(R"("inputs" must be an object, not {}: {} takes {}.)", inputs.describe(), quote(signature.first),
         list_names(names_of(fields)));
  }
  Values values(signature.second.inputs.size());
  for (const Field& field : fields) {
    const Json* column = inputs.has_fields() ? inputs.find(field.name) : &inputs;
    if (!column) {
      const std::string advice = advise_on_signature(version.model, signature, inputs);
      fail("Missing named input: {} in 'inputs' object. The signature {} takes {}.{}{}", field.name,
           quote(signature.first), list_names(names_of(fields)), advice.empty() ? "" : " ", advice);
    }
    read_field_as_column(field, *column, values);
  }
  if (takes_raw_features(signature)) expect_equal_rows(fields, values);
  return values;
}

}  // namespace reckon::serve
