#include "formats/tfrecord.h"

#include "base/messages.h"
#include "formats/coding.h"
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

[[noreturn]] void refuse(const ByteReader& file, std::string_view fault) {
  fail<DataLoss>("{}: {}. Copy or write the file again.", file.place(), fault);
}

}  // namespace

void append_tfrecord(std::string& out, std::string_view payload) {
  const uint64_t length = payload.size();
  append_fixed(out, length);
  append_fixed(out, Checksum().add(length).masked());
  out += payload;
  append_fixed(out, Checksum().add(payload).masked());
}

std::optional<std::string_view> read_tfrecord(ByteReader& file) {
  const std::string_view header = file.peek(kHeaderSize);
  if (header.empty()) return std::nullopt;
  const std::optional<uint64_t> length = checked_length(header);
  if (!length && file.offset() == 0) {
    refuse_other_compression(file.path(), header);
    fail<DataLoss>("{} is not a TFRecord file, or is damaged at byte 0: it starts with {}. Check the path.",
                   file.path(), quote(header.substr(0, 24)));
  }
  if (header.size() < kHeaderSize) refuse(file, "the file is cut short, inside a record's length");
  if (!length) refuse(file, "the record is damaged; its length does not match its checksum");
  if (*length > kLongestRecord) {
    fail<ResourceExhausted>("{}: the record has {} bytes, and the limit is 1 GiB. Split it.", file.place(), *length);
  }

  const size_t size = kHeaderSize + *length + sizeof(uint32_t);
  const std::string_view record = file.peek(size);
  if (record.size() < size) refuse(file, fmt::format("the file is cut short, inside a record of {} bytes", *length));
  const std::string_view payload = record.substr(kHeaderSize, *length);
  std::string_view footer = record.substr(kHeaderSize + *length);
  if (take_fixed<uint32_t>(footer) != Checksum().add(payload).masked()) {
    refuse(file, "the record is damaged; its bytes do not match their checksum");
  }
  file.take(size);
  return payload;
}

Compression detect_tfrecord_compression(std::string_view start) {
  return checked_length(start) ? Compression::kNone : apparent_compression(start);
}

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
