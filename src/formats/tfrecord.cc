#include "formats/tfrecord.h"

#include <algorithm>

#include "base/messages.h"
#include "formats/coding.h"
#include "reckon/formats/tfrecord_reader.h"
#include "reckon/formats/tfrecord_writer.h"

namespace reckon {
namespace {

constexpr size_t kHeaderSize = sizeof(uint64_t) + sizeof(uint32_t);
constexpr uint64_t kLongestRecord = uint64_t{1} << 30;

// Nothing unless `bytes` start with a length and its checksum.
std::optional<uint64_t> checked_length(std::string_view bytes) {
  const std::optional<uint64_t> length = take_fixed<uint64_t>(bytes);
  return length && take_fixed<uint32_t>(bytes) == Checksum().add(*length).masked() ? length : std::nullopt;
}

template <class E = DataLoss>
[[noreturn]] void refuse_record(const ByteReader& file, std::string_view fault) {
  fail<E>("{}: {}. Copy or write the file again.", file.place(), fault);
}

[[noreturn]] void refuse_header(const ByteReader& file, std::string_view header) {
  const bool is_cut = header.size() < kHeaderSize;
  if (file.offset() > 0) {
    if (is_cut) refuse_record<RecordCutShort>(file, "the file is cut short, inside a record's length");
    refuse_record(file, "the record is damaged; its length does not match its checksum");
  }
  refuse_other_compression(file.path(), header);
  const std::string message =
      fmt::format("{} is not a TFRecord file, or is {} at byte 0 (record 1): it starts with {}. Check the path.",
                  file.path(), is_cut ? "cut short" : "damaged", quote(header.substr(0, 24)));
  if (is_cut) throw RecordCutShort(message);
  throw DataLoss(message);
}

std::optional<std::string_view> take_record(ByteReader& file) {
  file.start_record();
  const std::string_view header = file.peek(kHeaderSize);
  if (header.empty()) return std::nullopt;
  const std::optional<uint64_t> length = checked_length(header);
  if (!length) refuse_header(file, header);

  const size_t size = kHeaderSize + std::min(*length, kLongestRecord) + sizeof(uint32_t);
  const bool may_be_whole = file.may_hold(size);
  if (may_be_whole && *length > kLongestRecord) {
    fail<ResourceExhausted>("{}: the record has {} bytes, and the limit is 1 GiB. Split it.", file.place(), *length);
  }
  const std::string_view record = may_be_whole ? file.peek(size) : "";
  if (record.size() < size) {
    refuse_record<RecordCutShort>(file, fmt::format("the file is cut short, inside a record of {} bytes", *length));
  }
  const std::string_view payload = record.substr(kHeaderSize, *length);
  std::string_view footer = record.substr(kHeaderSize + *length);
  if (take_fixed<uint32_t>(footer) != Checksum().add(payload).masked()) {
    refuse_record(file, "the record is damaged; its bytes do not match their checksum");
  }
  file.take(size);
  return payload;
}

}  // namespace

void append_tfrecord(std::string& out, std::string_view payload) {
  const uint64_t length = payload.size();
  append_fixed(out, length);
  append_fixed(out, Checksum().add(length).masked());
  out += payload;
  append_fixed(out, Checksum().add(payload).masked());
}

ByteReader open_tfrecords(std::string path) {
  return {std::move(path), std::nullopt, [](std::string_view start) { return detect_tfrecord_compression(start); }};
}

std::optional<std::string_view> read_tfrecord(ByteReader& file) {
  try {
    return take_record(file);
  } catch (const DataLoss&) {
    if (file.counts_records() || file.is_pipe()) throw;
    // Reading resumed in the middle of the file. From the top, the same fault comes with the record's number.
    ByteReader again = open_tfrecords(file.path());
    while (take_record(again)) {
    }
    throw;
  }
}

std::vector<std::string_view> peek_tfrecords(ByteReader& file, size_t bytes) {
  std::vector<std::string_view> payloads;
  std::string_view rest = file.peek(bytes);
  while (const std::optional<uint64_t> length = checked_length(rest)) {
    if (*length > rest.size() || kHeaderSize + *length + sizeof(uint32_t) > rest.size()) break;
    payloads.push_back(rest.substr(kHeaderSize, *length));
    rest.remove_prefix(kHeaderSize + *length + sizeof(uint32_t));
  }
  return payloads;
}

bool starts_with_tfrecord(std::string_view bytes) { return checked_length(bytes).has_value(); }

Compression detect_tfrecord_compression(std::string_view start) {
  return starts_with_tfrecord(start) ? Compression::kNone : apparent_compression(start);
}

TFRecordReader::TFRecordReader(const std::string& path, std::optional<Compression> compression_type)
    : file_(std::make_unique<ByteReader>(path, compression_type,
                                         [](std::string_view start) { return detect_tfrecord_compression(start); })) {}

TFRecordReader::~TFRecordReader() = default;
TFRecordReader::TFRecordReader(TFRecordReader&&) noexcept = default;
TFRecordReader& TFRecordReader::operator=(TFRecordReader&&) noexcept = default;

std::optional<std::string_view> TFRecordReader::next() { return read_tfrecord(*file_); }

TFRecordWriter::TFRecordWriter(const std::string& path, const TFRecordOptions& options)
    : path_(path), file_(std::make_unique<ByteWriter>(path, options.compression_type)) {}

TFRecordWriter::TFRecordWriter(TFRecordWriter&&) noexcept = default;

TFRecordWriter& TFRecordWriter::operator=(TFRecordWriter&& other) noexcept {
  TFRecordWriter leaving(std::move(other));
  std::swap(path_, leaving.path_);
  std::swap(file_, leaving.file_);
  return *this;
}

TFRecordWriter::~TFRecordWriter() {
  try {
    close();
  } catch (const Error& error) {
    log_message(Severity::kWarning, error.what());
  }
}

ByteWriter& TFRecordWriter::open_file() {
  if (!file_) fail<FailedPrecondition>("The TFRecordWriter of {} is closed. Close it after the last write.", path_);
  return *file_;
}

void TFRecordWriter::write(std::string_view record) {
  if (record.size() > kLongestRecord) {
    fail("{}: a record of {} bytes is past the limit of 1 GiB. Split it.", path_, record.size());
  }
  framed_.clear();
  append_tfrecord(framed_, record);
  open_file().write(framed_);
}

void TFRecordWriter::flush() { open_file().flush(); }

void TFRecordWriter::close() {
  if (const std::unique_ptr<ByteWriter> file = std::move(file_)) file->close();
}

}  // namespace reckon
