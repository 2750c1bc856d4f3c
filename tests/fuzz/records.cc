// TFRecord files, and the Examples in them.
#include <array>

#include "formats/coding.h"
#include "formats/tfrecord.h"
#include "fuzz/target.h"
#include "inspect/description.h"
#include "reckon/data/csv.h"
#include "reckon/formats/example.h"
#include "reckon/formats/tfrecord_reader.h"
#include "reckon/ops/array.h"
#include "reckon/ops/parsing.h"
#include "support/scratch.h"

namespace reckon::fuzz {
namespace {

const Example kRow{{"age", FloatList{41.5}}, {"ids", Int64List{-1, 300}}, {"tags", BytesList{"a", "bc"}}};

const Scratch& records_folder() {
  static const Scratch folder;
  return folder;
}

// Puts the right checksum after each length, whatever that says, and after each payload that is there.
std::string with_checksums(std::string_view file) {
  std::string mended;
  while (const std::optional<uint64_t> length = take_fixed<uint64_t>(file)) {
    append_fixed(mended, *length);
    append_fixed(mended, Checksum().add(*length).masked());
    take_fixed<uint32_t>(file);
    if (*length > file.size()) break;
    mended += file.substr(0, *length);
    append_fixed(mended, Checksum().add(file.substr(0, *length)).masked());
    file.remove_prefix(*length);
    take_fixed<uint32_t>(file);
  }
  return mended.append(file);
}

std::string compressed(std::string_view bytes, Compression compression) {
  ByteWriter file(records_folder().path("packed"), compression);
  file.write(bytes);
  file.close();
  return records_folder().read("packed");
}

void read_payloads(const std::string& path) {
  for (TFRecordReader reader(path); reader.next();) {
  }
}

void read_as_table(const std::string& path) {
  for (const Nest& batch : csv_dataset(path, {.format = TableFormat::kTFRecord}).batch(2)) std::ignore = batch;
}

void describe_file(const std::string& path) { inspect::describe(path); }

constexpr std::array kRecordReaders{read_payloads, read_as_table, describe_file};

enum class Packing : uint8_t { kAsGiven, kMended, kMendedInGzip, kCount };

void read_records(std::string_view input) {
  const auto read = kRecordReaders[take_choice(input, kRecordReaders.size())];
  const auto packing = static_cast<Packing>(take_choice(input, static_cast<size_t>(Packing::kCount)));
  std::string file = packing == Packing::kAsGiven ? std::string(input) : with_checksums(input);
  if (packing == Packing::kMendedInGzip) file = compressed(file, Compression::kGzip);
  read(records_folder().write("records", file));
}

Inputs record_files() {
  std::string file;
  for (const Example& example : {kRow, Example{{"age", FloatList{7}}}}) append_tfrecord(file, example.serialize());
  Inputs files = with_each_choice(static_cast<size_t>(Packing::kCount), {file});
  for (const Compression compression : {Compression::kGzip, Compression::kZlib}) {
    files.push_back(static_cast<char>(Packing::kAsGiven) + compressed(file, compression));
  }
  return with_each_choice(kRecordReaders.size(), files);
}

template <class Message>
void parse_and_write(std::string_view bytes) {
  const std::string written = Message::parse(bytes).serialize();
  require(Message::parse(written).serialize() == written, "what is written is read as the same");
}

Tensor batch_with(std::string_view bytes) { return constant<std::string>({std::string(bytes), kRow.serialize()}); }

void parse_features(std::string_view bytes) {
  parse_example(batch_with(bytes), {{"age", FixedLenFeature{{1}, DType::kFloat32, 30}},
                                    {"ids", FixedLenSequenceFeature{{2}, DType::kInt64, /*allow_missing=*/true}},
                                    {"tags", VarLenFeature{DType::kString}}});
}

void parse_feature_lists(std::string_view bytes) {
  parse_sequence_example(batch_with(bytes), {{"ids", VarLenFeature{DType::kInt64}}},
                         {{"scores", FixedLenSequenceFeature{{2}, DType::kFloat32, /*allow_missing=*/true}},
                          {"words", VarLenFeature{DType::kString}}});
}

constexpr std::array kExampleReaders{parse_and_write<Example>, parse_and_write<SequenceExample>, parse_features,
                                     parse_feature_lists};

Inputs examples() {
  const SequenceExample sequence{
      kRow, {{"scores", {FloatList{1, 2}, FloatList{3, 4}}}, {"words", {BytesList{"x", "yz"}, BytesList{}}}}};
  return with_each_choice(kExampleReaders.size(), {kRow.serialize(), sequence.serialize()});
}

}  // namespace

const Target kRecords{"tfrecord", record_files, read_records};

const Target kExamples{"example", examples, [](std::string_view input) {
                         const auto read = kExampleReaders[take_choice(input, kExampleReaders.size())];
                         read(input);
                       }};

}  // namespace reckon::fuzz
