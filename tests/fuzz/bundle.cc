// A tensor bundle. An input's first part is the data file. The index is the second, or is made of all the rest.
#include "formats/bundle.h"

#include "formats/coding.h"
#include "formats/sorted_table.h"
#include "fuzz/target.h"
#include "support/scratch.h"

namespace reckon::fuzz {
namespace {

constexpr std::string_view kIndexFile = "model.index", kDataFile = "model.data-00000-of-00001";

const Scratch& bundle_folder() {
  static const Scratch folder;
  return folder;
}

// A block is followed by a byte for its compression, and then by the checksum of both.
void mend_block(std::string& table, uint64_t offset, uint64_t size) {
  if (offset > table.size() || size > table.size() || offset + size + 5 > table.size()) return;
  std::string checksum;
  append_fixed(checksum, Checksum().add(std::string_view(table).substr(offset, size + 1)).masked());
  table.replace(offset + size + 1, checksum.size(), checksum);
}

// For a table with one block of rows. Its footer says where the block after that starts, and where the index is.
std::string with_checksums(std::string table) {
  constexpr size_t kFooterSize = 48;
  std::string_view footer = std::string_view(table).substr(table.size() - std::min(table.size(), kFooterSize));
  const auto next = [&] { return take_varint(footer).value_or(0); };
  const std::array handles{next(), next(), next(), next()};
  mend_block(table, 0, handles[0] - 5);
  mend_block(table, handles[2], handles[3]);
  return table;
}

std::string table_of(std::span<const std::string_view> keys_and_values) {
  SortedTable rows;
  for (size_t i = 0; i + 1 < keys_and_values.size(); i += 2) rows.emplace(keys_and_values[i], keys_and_values[i + 1]);
  return encode_sorted_table(rows);
}

void read_bundle(std::string_view input) {
  std::vector<std::string_view> parts = split_parts(input);
  parts.resize(std::max<size_t>(parts.size(), 2));
  bundle_folder().write(kDataFile, parts[0]);
  bundle_folder().write(
      kIndexFile, parts.size() == 2 ? with_checksums(std::string(parts[1])) : table_of(std::span(parts).subspan(1)));
  const BundleReader bundle(bundle_folder().path("model"));
  for (const auto& [name, entry] : bundle.entries()) {
    if (entry.dtype != DType::kVoid) {
      const Value tensor = bundle.read(name);
      require(tensor.dtype() == entry.dtype && tensor.shape() == entry.shape, "a tensor is as its entry says");
      if (tensor.size() > 0) format_as(tensor);
    }
    bundle.verify(name);
  }
}

void add_bundle(Inputs& inputs, const std::map<std::string, Value>& tensors, const Partitions& partitions = {}) {
  write_bundle(bundle_folder().path("model"), tensors, partitions);
  const std::string index = bundle_folder().read(kIndexFile);
  Inputs parts{bundle_folder().read(kDataFile)};
  inputs.push_back(join_parts({parts[0], index}));
  read_sorted_table(index, kIndexFile, "", [&](const TableRow& row) {
    parts.emplace_back(row.key);
    parts.emplace_back(row.value);
  });
  inputs.push_back(join_parts(parts));
}

Inputs bundles() {
  const Value matrix = Value::of<float>(std::array{1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F}, {3, 2});
  const Value words = Value::of<std::string>({"a", "", "bcd"});
  const TensorSlice top{{0, 2}, {}}, bottom{{2, 1}, {}};
  Inputs inputs;
  add_bundle(inputs,
             {{"flag", Value::scalar(true)}, {"step", Value::scalar(int64_t{7})}, {"w", matrix}, {"words", words}});
  add_bundle(inputs, {{"words", words}}, {{"words", {{"words", {{0, 1}}}, {"words", {{1, 2}}}}}});
  add_bundle(inputs, {{"w", matrix}, {"w/Ftrl", matrix}},
             {{"w", {{"w", top}, {"w", bottom}}}, {"w/Ftrl", {{"w/part_0/Ftrl", top}, {"w/part_1/Ftrl", bottom}}}});
  return inputs;
}

}  // namespace

const Target kBundle{"bundle", bundles, read_bundle};

}  // namespace reckon::fuzz
