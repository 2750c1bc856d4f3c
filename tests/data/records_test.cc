#include "data/reading.h"
#include "formats/compressed_file.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using std::string_literals::operator""s;
using testing::ElementsAre;
using testing::HasSubstr;
using enum Compression;

std::vector<std::string> all_strings(const Dataset& dataset) {
  std::vector<std::string> records;
  for (const Nest& record : dataset) records.push_back(record.tensor().item<std::string>());
  return records;
}

class RecordsTest : public testing::Test {
 protected:
  std::string write(std::string_view name, std::string_view bytes, Compression compression) const {
    ByteWriter file(scratch.path(name), compression);
    file.write(bytes);
    file.close();
    return scratch.path(name);
  }

  std::string write_records(std::string_view name, const std::vector<std::string>& records,
                            Compression compression = kNone) const {
    TFRecordWriter writer(scratch.path(name), {compression});
    for (const std::string& record : records) writer.write(record);
    return scratch.path(name);
  }

  [[nodiscard]] std::vector<std::string> lines(std::string_view text) const {
    return all_strings(text_line_dataset(scratch.write("t.txt", text)));
  }

  Scratch scratch;
  CapturedLog log;
};

TEST_F(RecordsTest, LinesAreSplitAsInTensorFlow) {
  EXPECT_THAT(lines("a\rb\r\n\nc"), ElementsAre("ab", "", "c"));
  EXPECT_THAT(lines("a\0b\n\r"s), ElementsAre("a\0b"s));
  EXPECT_THAT(lines(""), ElementsAre());
  EXPECT_THAT(lines("x^2\n"), ElementsAre("x^2"));
  const std::string wide(200'000, 'w');
  EXPECT_THAT(lines("a\n" + wide + "\n" + wide), ElementsAre("a", wide, wide));
  EXPECT_EQ(log.text(), "");
}

TEST_F(RecordsTest, TextThatWouldBeMisreadIsMendedOrReported) {
  EXPECT_THAT(lines("\xEF\xBB\xBFx\n"), ElementsAre("x"));
  EXPECT_TRUE(throws([&] { (void)lines("\xFF\xFEx\0\n\0"s); }, {"t.txt", "UTF-16", "UTF-8"}));
  EXPECT_THAT(lines("a\rb\r"), ElementsAre("ab"));
  EXPECT_THAT(log.text(), HasSubstr("no line feed"));
  EXPECT_TRUE(throws([] { (void)text_line_dataset("/dev/zero").begin(); }, {"/dev/zero, at byte 0", "64 MiB"}));
}

TEST_F(RecordsTest, ZlibOfAnyLevelIsFoundAndOtherCompressionsAreNamed) {
  EXPECT_THAT(lines("\x78\x5E\x4B\xE4\x4A\xE2\x02\x00\x02\x74\x00\xD8"s), ElementsAre("a", "b"));
  EXPECT_THAT(lines("\x78\xDA\x4B\xE4\x4A\xE2\x02\x00\x02\x74\x00\xD8"s), ElementsAre("a", "b"));
  EXPECT_THAT(lines("x^\x07 is no stream\n"), ElementsAre("x^\x07 is no stream"));
  EXPECT_TRUE(throws([&] { (void)lines("BZh51AY&SYabc"); }, {"t.txt", "bzip2", "bunzip2"}));
  EXPECT_TRUE(throws([&] { all_strings(tfrecord_dataset(scratch.write("a", "PK\x03\x04"))); }, {"zip"}));
  const std::string raw = scratch.write("a.zst", "\x28\xB5\x2F\xFD");
  EXPECT_TRUE(throws([&] { all_strings(fixed_length_record_dataset(raw, 2)); }, {"Zstandard"}));
}

TEST_F(RecordsTest, AssigningAWriterClosesItsFile) {
  TFRecordWriter writer(scratch.path("a"), {kGzip});
  writer.write("first");
  writer = TFRecordWriter(scratch.path("b"));
  writer.write("second");
  writer.close();
  EXPECT_THAT(all_strings(tfrecord_dataset({scratch.path("a"), scratch.path("b")})), ElementsAre("first", "second"));
}

TEST_F(RecordsTest, TwoTablesMayBeListedInBraces) {
  const std::string a = scratch.write("a.csv", "n\n1\n"), b = scratch.write("b.csv", "n\n2\n");
  const char *first = a.c_str(), *second = b.c_str();
  EXPECT_THAT(all_numbers(csv_dataset({first, second})), ElementsAre(1, 2));
}

TEST_F(RecordsTest, FilesAreNamedByPatternsListsAndTensors) {
  const std::string a = scratch.write("a.txt", "head\na1\na2\n"), b = scratch.write("b.txt", "head\nb1\n");
  EXPECT_THAT(all_strings(text_line_dataset(scratch.path("*.txt"))), ElementsAre("head", "a1", "a2", "head", "b1"));
  EXPECT_THAT(all_strings(text_line_dataset({b, a}).take(3)), ElementsAre("head", "b1", "head"));
  const Dataset files = Dataset::list_files(scratch.path("*.txt"), {.shuffle = false});
  EXPECT_THAT(all_strings(files.interleave([](const Nest& path) { return text_line_dataset(path).skip(1); })),
              ElementsAre("a1", "b1", "a2"));
  EXPECT_THAT(all_strings(files.map([](const Nest& path) { return read_file(path.tensor()); }).skip(1)),
              ElementsAre("head\nb1\n"));
  EXPECT_THAT(all_strings(Dataset::list_files(scratch.path("*.txt"))), testing::UnorderedElementsAre(a, b));

  EXPECT_TRUE(throws<NotFound>([&] { tfrecord_dataset(scratch.path("none")); }, {"none", "does not exist"}));
  EXPECT_TRUE(throws<NotFound>([&] { Dataset::list_files(scratch.path("*.csv")); }, {"No file matches", "*.csv"}));
  EXPECT_TRUE(throws([] { text_line_dataset(Tensor(3)); }, {"paths as strings", "int32"}));
}

TEST_F(RecordsTest, EachCompressionIsDetectedAndAWrongOneIsNamed) {
  // As a length, 0x9C78 looks like ZLIB's header.
  const std::vector<std::string> records{std::string(0x9C78, 'x'), "", "a\0b"s, std::string(300'000, 'y')};
  for (const Compression compression : {kNone, kGzip, kZlib}) {
    const std::string path = write_records("r", records, compression), text = write("t", "a\nb\n", compression);
    EXPECT_EQ(all_strings(tfrecord_dataset(path)), records);
    EXPECT_EQ(all_strings(tfrecord_dataset(path, {compression})), records);
    EXPECT_THAT(all_strings(text_line_dataset(text)), ElementsAre("a", "b"));
  }
  EXPECT_TRUE(throws([&] { all_strings(tfrecord_dataset(write_records("r", {"a"}, kGzip), {kNone})); },
                     {"/r is compressed with GZIP", "compression_type"}));
  EXPECT_TRUE(
      throws([&] { all_strings(tfrecord_dataset(write_records("r", {"a"}), {kZlib})); }, {"/r is not compressed"}));
  write("part", "a\n", kGzip);
  EXPECT_THAT(lines(scratch.read("part") + scratch.read("part")), ElementsAre("a", "a"));
}

TEST_F(RecordsTest, DamageIsReportedWithItsOffsetAfterTheGoodRecords) {
  write_records("r", {"good", "second"});
  const std::string whole = scratch.read("r");
  for (size_t at = 20; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1;
    for (const std::string& bytes : {flipped, whole.substr(0, std::max<size_t>(at, 21))}) {
      const Iterator records = tfrecord_dataset(scratch.write("bad", bytes)).make_one_shot_iterator();
      EXPECT_THAT(strings(records.get_next()), ElementsAre("good"));
      EXPECT_TRUE(throws<DataLoss>([&] { (void)records.get_next(); },
                                   {"bad, at byte 20", bytes == flipped ? "checksum" : "cut short"}));
    }
  }
  EXPECT_TRUE(throws<DataLoss>([&] { all_strings(tfrecord_dataset(scratch.write("t.csv", "a,b\n"))); },
                               {"t.csv is not a TFRecord file"}));

  write_records("r.gz", {"good", "second"}, kGzip);
  std::string zipped = scratch.read("r.gz");
  const auto read = [&] { all_strings(tfrecord_dataset(scratch.write("bad.gz", zipped))); };
  zipped.back() ^= 1;
  EXPECT_TRUE(throws<DataLoss>(read, {"bad.gz, at byte 42", "damaged"}));
  zipped.pop_back();
  EXPECT_TRUE(throws<DataLoss>(read, {"bad.gz", "cut short"}));
}

TEST_F(RecordsTest, AWriterFlushesAndKnowsThatItIsClosed) {
  TFRecordWriter writer(scratch.path("r"));
  writer.write("a");
  writer.flush();
  EXPECT_THAT(all_strings(tfrecord_dataset(scratch.path("r"))), ElementsAre("a"));
  writer.close();
  EXPECT_TRUE(throws<FailedPrecondition>([&] { writer.write("b"); }, {"is closed"}));
  EXPECT_TRUE(throws<NotFound>([&] { TFRecordWriter(scratch.path("none/r")).close(); }, {"Cannot write", "none/r"}));
}

TEST_F(RecordsTest, FixedLengthRecordsLieBetweenAHeaderAndAFooter) {
  for (const std::string& path : {scratch.write("f", "HHHaabbccF"), write("f.gz", "HHHaabbccF", kGzip)}) {
    EXPECT_THAT(all_strings(fixed_length_record_dataset(path, 2, {3, 1})), ElementsAre("aa", "bb", "cc"));
    EXPECT_TRUE(
        throws([&] { all_strings(fixed_length_record_dataset(path, 2, {3})); }, {"has 10 bytes", "records of 2"}));
    EXPECT_TRUE(throws([&] { all_strings(fixed_length_record_dataset(path, 2, {12})); }, {"header of 12"}));
  }
  EXPECT_TRUE(throws([&] { (void)fixed_length_record_dataset(write("z", "aabb", kGzip), 100).begin(); },
                     {"GZIP", "compression_type"}));
  EXPECT_TRUE(throws([&] { fixed_length_record_dataset(scratch.path("f"), 0); }, {"record_bytes is 0"}));
}

TEST_F(RecordsTest, ReadingResumesInsideAnyFileUnlessItHasChanged) {
  const auto number = [](const Nest& record) {
    return decode_csv(record, {0}, {.field_delim = ' ', .select_cols = {0}})[0];
  };
  for (const Compression compression : {kNone, kGzip}) {
    const std::string text =
        write("t", fmt::format("\xEF\xBB\xBF{:<30000}\n{:<30000}\n{:<30000}\r\n4\n5", 1, 2, 3), compression);
    write_records("r1", {"1", "2", "3"}, compression);
    write_records("r2", {"4", "5"}, compression);
    const Dataset files = Dataset::list_files(scratch.path("r?"));
    for (const Dataset& records :
         {text_line_dataset({text, text}), tfrecord_dataset(scratch.path("r?")).shuffle(2),
          files.interleave([](const Nest& path) { return tfrecord_dataset(path); }),
          fixed_length_record_dataset(write("f", "H112233F", compression), 2, {1, 1, compression})}) {
      expect_exact_resumes(records.map(number).repeat(2));
    }
  }
  Reader before(text_line_dataset(scratch.write("t", "1\n2\n")).map(number));
  before.read();
  Reader after(text_line_dataset(scratch.write("t", "10\n2\n")).map(number));
  EXPECT_FALSE(after.stream().resume(before.stream().position(), Resume::kIfSame));
}

}  // namespace
}  // namespace reckon
