// Bundles, the list of checkpoints and event files. The bytes in hex are as TensorFlow 2.15 wrote them.
#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "formats/bundle.h"
#include "formats/checkpoint_list.h"
#include "formats/event_writer.h"
#include "formats/summaries.h"
#include "formats/tfrecord.h"
#include "reckon/formats/events.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Tensors = std::map<std::string, Value>;

std::string from_hex(const std::string& digits) {
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  return bytes;
}

const std::string kIndex = from_hex(
    "00000608011a02080100040b7374657008091200280835bbd79f110001157708011208120208011202080220082808353d33c8f40104116f"
    "72647308071204120208022010280935d530d85f0000000001000000005a42ec11000000000100000000c0f2a1b000010278005400000000"
    "01000000008004e5505908660e00000000000000000000000000000000000000000000000000000000000000000000000057fb808b247547"
    "db");
const std::string kData = from_hex("07000000000000000000c03f000000c0020103717c67616263");

Tensors tiny_tensors() {
  return {{"step", Value::scalar<int64_t>(7)},
          {"w", Value::of<float>(std::vector{1.5F, -2.0F}, {1, 2})},
          {"words", Value::of<std::string>({"ab", "c"})}};
}

Tensors read_all(const std::string& prefix) {
  const BundleReader reader(prefix);
  Tensors tensors;
  for (const auto& [name, entry] : reader.entries()) tensors[name] = reader.read(name);
  return tensors;
}

Tensors read_bytes(const Scratch& scratch, std::string_view index, std::string_view data) {
  scratch.write("m.index", index);
  scratch.write("m.data-00000-of-00001", data);
  return read_all(scratch.path("m"));
}

TEST(Bundle, ReadsWhatTensorFlowWrites) { EXPECT_TRUE(read_bytes(Scratch(), kIndex, kData) == tiny_tensors()); }

TEST(Bundle, WritesWhatTensorFlowWrites) {
  const Scratch scratch;
  write_bundle(scratch.path("m"), tiny_tensors());
  EXPECT_THAT(scratch.list(), ElementsAre("m.data-00000-of-00001", "m.index"));
  EXPECT_EQ(scratch.read("m.index"), kIndex);
  EXPECT_EQ(scratch.read("m.data-00000-of-00001"), kData);
}

TEST(Bundle, KeepsEveryTypeAndSize) {
  Tensors tensors{{"big", Value::of(std::vector<double>(200'000, 0.5))},
                  {"text", Value::of<std::string>({"", std::string(300, 'x'), ""})}};
  for (int i = 1; i <= static_cast<int>(DType::kString); ++i) {
    tensors["scalar" + std::to_string(i)] = Value::zeros(static_cast<DType>(i), {});
    tensors["empty" + std::to_string(i)] = Value::zeros(static_cast<DType>(i), {3, 0});
  }
  for (int i = 0; i < 600; ++i) tensors[std::to_string(i) + std::string(1000, 'n')] = Value::scalar(i);
  const Scratch scratch;
  write_bundle(scratch.path("m"), tensors);
  EXPECT_TRUE(read_all(scratch.path("m")) == tensors);
}

TEST(Bundle, ReadsShardsAndNamesWhatItCannotRead) {
  const Scratch scratch;
  scratch.write("m.index", from_hex("00000608021a020801000811007000010101808208011204120208022002280835593ce53500040b68"
                                    "616c66081312002802355b04ea8500"
                                    "040f6e6f6e650807120212001801280435f6c10c6400010e7008011204120208043a040a0210020001"
                                    "0d7808031200200a280435633f7f28"
                                    "00010f79080a120018012004280135052b28430000000001000000009f949a1a000000000100000000"
                                    "c0f2a1b00001037a008b0100000000"
                                    "0100000000fa56cfce9001089d010f0000000000000000000000000000000000000000000000000000"
                                    "000000000000000057fb808b247547"
                                    "db"));
  scratch.write("m.data-00000-of-00002", from_hex("003c0000803f0000004003000000"));
  scratch.write("m.data-00001-of-00002", from_hex("d8ea82a201"));
  const BundleReader reader(scratch.path("m"));
  EXPECT_EQ(reader.entries().size(), 5);
  EXPECT_EQ(reader.entries().at("half").dtype, DType::kVoid);
  EXPECT_TRUE(reader.read("x") == Value::scalar(3));
  EXPECT_TRUE(reader.read("y") == Value::scalar(true));
  EXPECT_EQ(reader.read("none").size(), 0);
  EXPECT_TRUE(throws<DataLoss>([&] { std::ignore = reader.read("p"); }, {"\"p\"", "hold 2 of its 4 elements"}));
  EXPECT_TRUE(throws<Unimplemented>([&] { std::ignore = reader.read("half"); }, {"\"half\"", "type"}));
  EXPECT_TRUE(throws<NotFound>([&] { std::ignore = reader.read("hlaf"); }, {"Did you mean \"half\""}));
}

TEST(Bundle, NoticesEveryCutAndEveryDamagedByte) {
  const Scratch scratch;
  const auto flipped = [](std::string bytes, size_t i) { return bytes.replace(i, 1, 1, static_cast<char>(~bytes[i])); };
  for (size_t i = 0; i < kData.size(); ++i) {
    EXPECT_TRUE(throws<DataLoss>([&] { read_bytes(scratch, kIndex, kData.substr(0, i)); },
                                 {"m.data", "tensor \"", "from byte "}));
    EXPECT_TRUE(throws<DataLoss>([&] { read_bytes(scratch, kIndex, flipped(kData, i)); },
                                 {"m.data", "tensor \"", "from byte "}));
  }
  for (size_t i = 0; i < kIndex.size(); ++i) {
    EXPECT_TRUE(throws<DataLoss>([&] { read_bytes(scratch, kIndex.substr(0, i), kData); }, {"m.index", "at byte "}));
    try {
      EXPECT_TRUE(read_bytes(scratch, flipped(kIndex, i), kData) == tiny_tensors());  // Padding is never read.
    } catch (const DataLoss& error) {
      EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("m.index"), HasSubstr("at byte ")));
    }
  }
  const std::string huge_block = std::string(kIndex).replace(kIndex.size() - 45, 7, from_hex("ffffffffffff7f"));
  EXPECT_TRUE(throws<DataLoss>([&] { read_bytes(scratch, huge_block, kData); }, {"m.index", "at byte "}));
}

TEST(CheckpointList, IsWrittenAsTensorFlowDoes) {
  const Scratch scratch;
  EXPECT_FALSE(read_checkpoint_list(scratch.path()));
  write_checkpoint_list(scratch.path(), {"m-2", {"m-1", "m-2"}});
  EXPECT_EQ(
      scratch.read("checkpoint"),
      "model_checkpoint_path: \"m-2\"\nall_model_checkpoint_paths: \"m-1\"\nall_model_checkpoint_paths: \"m-2\"\n");
  write_checkpoint_list(scratch.path(), {"é \"\\\n\xFF", {}});
  EXPECT_EQ(read_checkpoint_list(scratch.path())->latest, "é \"\\\n\xFF");
}

TEST(CheckpointList, ReadsEscapesAndPassesOverOtherFields) {
  const Scratch scratch;
  scratch.write("checkpoint",
                "\xEF\xBB\xBFmodel_checkpoint_path: \"\\303\\251-1\"\r\nall_model_checkpoint_paths: \"é-1\"\r\n"
                "all_model_checkpoint_timestamps: 1.5e9\r\nlast_preserved_timestamp: 12.5\r\n");
  EXPECT_EQ(read_checkpoint_list(scratch.path())->latest, "é-1");
  EXPECT_THAT(read_checkpoint_list(scratch.path())->all, ElementsAre("é-1"));
}

TEST(CheckpointList, ReadsWindowsPathsWithoutEscapes) {
  const Scratch scratch;
  scratch.write("checkpoint", R"(model_checkpoint_path: "C:\temp\model.ckpt-2"
all_model_checkpoint_paths: "C:\temp\model.ckpt-2")");
  EXPECT_EQ(read_checkpoint_list(scratch.path())->latest, R"(C:\temp\model.ckpt-2)");
  EXPECT_THAT(read_checkpoint_list(scratch.path())->all, ElementsAre(R"(C:\temp\model.ckpt-2)"));
}

TEST(CheckpointList, RefusesDamage) {
  const Scratch scratch;
  scratch.write("checkpoint", "model_checkpoint_path: \"a\"\nall_model_checkpoint_paths: \"a");
  EXPECT_TRUE(throws<DataLoss>([&] { read_checkpoint_list(scratch.path()); }, {"checkpoint:2:", "damaged"}));
  scratch.write("checkpoint", "");
  EXPECT_TRUE(throws<DataLoss>([&] { read_checkpoint_list(scratch.path()); }, {"names no checkpoint"}));
}

TEST(TFRecord, FramesAsTensorFlowDoes) {
  std::string record;
  append_tfrecord(record, "abc");
  EXPECT_EQ(record, from_hex("0300000000000000b099490e6162636e57f121"));
}

TEST(EventWriter, WritesEachKindOfEvent) {
  const Scratch scratch;
  EventWriter writer(scratch.path("eval"));
  const auto written = [&] { return scratch.read("eval/" + scratch.list("eval").at(0)); };
  EXPECT_THAT(written(), HasSubstr("brain.Event:2"));
  writer.session_start(5);
  writer.add_summary(scalar_summary("a", 0), 6);
  writer.add_summary(text_summary("t", Value::scalar<std::string>("hi")), 7);
  writer.add_summary(histogram_summary("h", std::vector{1.0F, NAN, 2.0F, INFINITY}), 8);
  writer.flush();
  EXPECT_THAT(written(), HasSubstr(from_hex("10053a020801")));
  EXPECT_THAT(written(), HasSubstr(from_hex("10062a0a0a080a01611500000000")));
  EXPECT_THAT(written(), HasSubstr(from_hex("0a0174420808071200420268694a080a060a0474657874")));
  // Minimum 1, maximum 2, count 2.
  EXPECT_THAT(written(), HasSubstr(from_hex("09000000000000f03f110000000000000040190000000000000040")));
}

TEST(EventWriter, EachNumberOfAHistogramIsInTheBucketThatItsLimitsSay) {
  std::vector<float> numbers{0, std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
  for (int i = -7000; i < 5000; ++i) {
    numbers.push_back(std::exp(static_cast<float>(i) / 100) * (i % 2 == 0 ? 1.0F : -1.0F));
  }
  std::ranges::sort(numbers);
  const Scratch scratch;
  EventWriter(scratch.path()).add_summary(histogram_summary("h", numbers), 1);

  Summary::Histogram histogram;
  for (const Event& event : summary_iterator(scratch.path())) {
    if (event.step == 1) histogram = event.summary.value.at(0).histo.value();
  }
  ASSERT_GT(histogram.bucket.size(), 1000);
  double below = 0;
  for (size_t i = 0; i < histogram.bucket.size(); ++i) {
    below += histogram.bucket[i];
    EXPECT_EQ(below, std::ranges::lower_bound(numbers, histogram.bucket_limit[i]) - numbers.begin());
  }
}

TEST(EventWriter, WritersShareAFileThatSortsAfterThoseOfOthers) {
  const Scratch scratch;
  scratch.write("events.out.tfevents.4000000000.zzz", "");
  for (const char* tag : {"first", "second", "third"}) {
    EventWriter(scratch.path()).add_summary(scalar_summary(tag, 1), 1);
    EXPECT_THAT(scratch.read(scratch.list().back()), HasSubstr(tag));
  }
  EXPECT_EQ(scratch.list().size(), 2);
}

}  // namespace
}  // namespace reckon
