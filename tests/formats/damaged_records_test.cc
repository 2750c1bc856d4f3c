// Whatever happens to a file of records, it gives those that were written, in order, and then its end or an error.
#include <fmt/format.h>

#include <map>

#include "base/random.h"
#include "formats/coding.h"
#include "formats/event_reader.h"
#include "formats/event_writer.h"
#include "formats/summaries.h"
#include "formats/tfrecord.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using testing::HasSubstr;
using Records = std::vector<std::string>;

struct Reading {
  Records records;
  std::string error;
};

std::string framed(const Records& records) {
  std::string bytes;
  for (const std::string& record : records) append_tfrecord(bytes, record);
  return bytes;
}

// Sound headers of records of 1 MiB, 1 GiB, 1 TiB and the greatest length there is.
std::vector<std::string> long_headers() {
  std::vector<std::string> headers;
  for (const auto& [length, checksum] : std::map<uint64_t, uint32_t>{
           {1ULL << 20, 0xa7eb8321}, {1ULL << 30, 0x52cc61cb}, {1ULL << 40, 0xe46b3daa}, {~0ULL, 0x3a117ba6}}) {
    append_fixed(headers.emplace_back(), length);
    append_fixed(headers.back(), checksum);
  }
  return headers;
}

class DamagedRecords : public testing::TestWithParam<Compression> {
 protected:
  [[nodiscard]] std::string packed(std::string_view bytes) const {
    ByteWriter file(scratch.path("packed"), GetParam());
    file.write(bytes);
    file.close();
    return scratch.read("packed");
  }

  [[nodiscard]] Reading read(std::string_view stored, int64_t from = 0) const {
    Reading reading;
    ByteReader file = open_tfrecords(scratch.write("bad", stored));
    try {
      EXPECT_TRUE(file.skip(from));
      while (const auto record = read_tfrecord(file)) reading.records.emplace_back(*record);
    } catch (const DataLoss& error) {
      reading.error = error.what();
    }
    return reading;
  }

  void expect_stop_at_fault(const Reading& reading) const {
    ASSERT_LE(reading.records.size(), records.size());
    EXPECT_EQ(reading.records, Records(records.begin(), records.begin() + std::ssize(reading.records)));
    EXPECT_THAT(reading.error, HasSubstr(scratch.path("bad")));
    EXPECT_THAT(reading.error, HasSubstr(fmt::format("at byte {} ", framed(reading.records).size())));
    EXPECT_THAT(reading.error, HasSubstr(fmt::format("(record {})", reading.records.size() + 1)));
  }

  Scratch scratch;
  const Records records{"first", "", "the third and the last"};
};

TEST_P(DamagedRecords, EveryCutIsReported) {
  const std::string whole = packed(framed(records));
  for (size_t size = 1; size < whole.size(); ++size) {
    SCOPED_TRACE(size);
    const Reading reading = read(whole.substr(0, size));
    if (whole.substr(0, size) == framed(reading.records)) continue;  // That is a whole file.
    expect_stop_at_fault(reading);
    EXPECT_THAT(reading.error, HasSubstr("cut short"));
  }
}

TEST_P(DamagedRecords, EveryFlippedBitIsReportedOrChangesNothing) {
  const std::string whole = packed(framed(records));
  for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    SCOPED_TRACE(bit);
    std::string bytes = whole;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
    const Reading reading = read(bytes);
    // A compressed file has spare bits, and GZIP a date.
    if (GetParam() != Compression::kNone && reading.error.empty() && reading.records == records) continue;
    expect_stop_at_fault(reading);
  }
}

TEST_P(DamagedRecords, ALengthIsNotBelievedBeyondTheFile) {
  const std::string filler(1 << 20, '\0');
  for (const std::string& header : long_headers()) {
    const std::string path = scratch.write("bad", packed(framed({"first"}).append(header).append(filler)));
    ByteReader file = open_tfrecords(path);
    EXPECT_EQ(read_tfrecord(file), "first");
    EXPECT_TRUE(throws<DataLoss>([&] { read_tfrecord(file); }, {"at byte 21", "(record 2)", "cut short"}));
    EXPECT_LE(file.peek(1).size(), 64 << 10);  // That is all it holds.
  }
}

TEST_P(DamagedRecords, LongRecordsAreStillReadAcrossJoinedFiles) {
  Records long_ones;
  for (const size_t size : {70'000, 10, 300'000, 900'000}) {
    std::string& record = long_ones.emplace_back();
    for (uint32_t i = 0; record.size() < size; ++i) append_fixed(record, RandomStream(size).bits(i));
  }
  const std::string bytes = framed(long_ones);
  const Reading reading = read(packed(bytes.substr(0, 200'000)) + packed(bytes.substr(200'000)));
  EXPECT_EQ(reading.error, "");
  EXPECT_TRUE(reading.records == long_ones);
}

TEST_P(DamagedRecords, TheNumberIsKnownAfterResuming) {
  const std::string bytes = framed(records);
  EXPECT_THAT(read(packed(bytes.substr(0, bytes.size() - 1)), 21).error, HasSubstr("(record 3)"));
}

TEST_P(DamagedRecords, AnEventFileMayBeGrowingButIsNeverMisread) {
  EventWriter(scratch.path("logs")).add_summary(scalar_summary("loss", 0.5), 7);
  const std::string plain = scratch.read("logs/" + scratch.list("logs").at(0)), whole = packed(plain);
  const size_t second = framed({read(plain).records.at(0)}).size();
  const auto outcome = [&](std::string_view bytes) -> std::string {
    int events = 0;
    try {
      const auto cut = read_events(scratch.write("bad", bytes), [&](const Event& event) {
        EXPECT_EQ(event.step, events++ == 0 ? 0 : 7);
        for (const Summary::Value& value : event.summary.value) EXPECT_EQ(value.simple_value, 0.5);
      });
      return cut ? "growing: " + *cut : fmt::format("{} events", events);
    } catch (const DataLoss& error) {
      return fmt::format("refused: {}", error.what());
    }
  };
  EXPECT_EQ(outcome(whole), "2 events");
  const bool is_plain = GetParam() == Compression::kNone;
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(~flipped[at]);
    if (const std::string result = outcome(flipped); is_plain || result != "2 events") {
      EXPECT_THAT(result, testing::ContainsRegex("^refused: .*bad.*at byte [0-9]+ .*\\(record [123]\\)")) << at;
    }
    if (at == 0 || (is_plain && at == second)) continue;
    const std::string place = at < second ? "at byte 0 (record 1)" : fmt::format("at byte {} (record 2)", second);
    const std::string result = outcome(whole.substr(0, at));
    EXPECT_THAT(result, HasSubstr(is_plain ? place : "(record ")) << at;
    EXPECT_TRUE(!is_plain || result.starts_with("growing")) << result;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, DamagedRecords,
                         testing::Values(Compression::kNone, Compression::kGzip, Compression::kZlib));

}  // namespace
}  // namespace reckon
