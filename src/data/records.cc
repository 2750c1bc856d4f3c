#include "reckon/data/records.h"

#include <algorithm>
#include <array>

#include "base/files.h"
#include "base/fingerprint.h"
#include "data/stage.h"
#include "formats/lines.h"
#include "formats/tfrecord.h"
#include "runtime/plan.h"

namespace reckon {
namespace {

constexpr int64_t kMostRecordBytes = int64_t{1} << 30;

struct RecordFormat {
  std::optional<Compression> compression;
  std::function<Compression(std::string_view path, std::string_view start)> detect;
  std::function<std::optional<std::string_view>(ByteReader&)> read;
};

struct FileSettings {
  Argument patterns;
  RecordFormat format;
};

std::vector<std::string> expand(const Value& patterns) {
  std::vector<std::string> paths;
  for (int64_t i = 0; i < patterns.size(); ++i) {
    const std::vector<std::string> matches = glob_files(std::string(patterns.string(i)));
    paths.insert(paths.end(), matches.begin(), matches.end());
  }
  return paths;
}

class FileCursor : public Cursor {
 public:
  FileCursor(const Stage&, const FileSettings& settings) : settings_(settings) {}

  void rewind(const Pass& pass) override {
    reader_.reset();
    file_ = 0;
    if (!paths_.empty() && !settings_.patterns.is_deferred()) return;
    paths_ = expand(settings_.patterns.in(pass));
    signature_ = 0;
    for (const std::string& path : paths_) {
      signature_ = fingerprint_cat64(fingerprint_cat64(signature_, fingerprint64(base_name(path))), file_size(path));
    }
  }

  bool next(Record& out) override {
    for (; file_ < std::ssize(paths_); ++file_, reader_.reset()) {
      if (const std::optional<std::string_view> record = read()) {
        Packer(out.fill_packed()).string(*record);
        return true;
      }
    }
    return false;
  }

  void save(Position& out) const override {
    out.insert(out.end(), {kFilesTag, static_cast<int64_t>(signature_), file_, reader_ ? reader_->offset() : 0});
  }

  void restore(PositionReader& position) override {
    position.expect(kFilesTag);
    position.expect(static_cast<int64_t>(signature_));
    file_ = position.next_below(std::ssize(paths_) + 1);
    const int64_t offset = position.next();
    if (offset <= 0 || file_ == std::ssize(paths_)) return;
    open();
    if (!reader_->skip(offset)) throw InputChanged();
  }

 private:
  // After an error it goes on with the next file, for the sake of ignore_errors.
  std::optional<std::string_view> read() {
    try {
      if (!reader_) open();
      return settings_.format.read(*reader_);
    } catch (const Error&) {
      ++file_;
      reader_.reset();
      throw;
    }
  }

  void open() {
    const std::string& path = paths_[file_];
    const RecordFormat& format = settings_.format;
    reader_.emplace(path, format.compression, [&](std::string_view start) { return format.detect(path, start); });
  }

  const FileSettings& settings_;
  std::vector<std::string> paths_;
  uint64_t signature_ = 0;  // Of the files' names and sizes, so that an offset is never used on other files.
  int64_t file_ = 0;
  std::optional<ByteReader> reader_;
};

const Tensor& checked_names(std::string_view caller, const Filenames& filenames) {
  const Tensor& names = filenames.tensor();
  if (names.dtype() != DType::kString) {
    fail("{} needs paths as strings, not {} {}.", caller, names.dtype(), names.shape());
  }
  if (names.shape().num_elements() == 0) fail("{} needs at least one path.", caller);
  return names;
}

Dataset file_dataset(std::string_view caller, const Filenames& filenames, RecordFormat format) {
  Argument patterns(checked_names(caller, filenames), "A file's name");
  if (!patterns.is_deferred()) patterns = {constant(expand(patterns.in({}))), ""};
  return make_dataset<FileCursor>(caller, tensor_spec({}, DType::kString), FileSettings{patterns, std::move(format)},
                                  deferred_among({patterns}));
}

struct FixedLengthFormat {
  int64_t record_bytes;
  int64_t header_bytes;
  int64_t footer_bytes;

  // Any bytes can begin a file of raw records, so they alone are no proof.
  static Compression detect(std::string_view path, std::string_view start) {
    const auto is_ending = [&](std::string_view ending) { return path.ends_with(ending); };
    if (std::ranges::any_of(std::array{".bz2", ".xz", ".zst", ".lz4", ".zip"}, is_ending)) {
      refuse_other_compression(path, start);
    }
    const bool is_named_so = std::ranges::any_of(std::array{".gz", ".z", ".zz", ".zlib"}, is_ending);
    return is_named_so ? apparent_compression(start) : Compression::kNone;
  }

  std::optional<std::string_view> operator()(ByteReader& file) const {
    if (file.offset() == 0) {
      // Before the first record if the size is known, since with a wrong record_bytes all of them are nonsense.
      if (const std::optional<int64_t> size = file.size()) expect_whole(file, *size);
      if (!file.skip(header_bytes)) expect_whole(file, file.offset());
    }
    const int64_t left = std::ssize(file.peek(record_bytes + footer_bytes));
    if (left >= record_bytes + footer_bytes) return std::string_view(file.take(record_bytes).data(), record_bytes);
    expect_whole(file, file.offset() + left);
    return std::nullopt;
  }

  void expect_whole(ByteReader& file, int64_t size) const {
    const int64_t body = size - footer_bytes - header_bytes;
    if (body >= 0 && body % record_bytes == 0) return;
    const Compression apparent = file.offset() == 0 ? apparent_compression(file.peek(3)) : Compression::kNone;
    fail("{} has {} bytes, which are not a header of {}, whole records of {} and a footer of {}. {}", file.path(), size,
         header_bytes, record_bytes, footer_bytes,
         apparent == Compression::kNone ? "Check those sizes, and that the file is whole."
                                        : fmt::format("It seems to be {}; if so, set compression_type.", apparent));
  }
};

}  // namespace

Dataset text_line_dataset(const Filenames& filenames, const RecordOptions& options) {
  const auto detect = [](std::string_view, std::string_view start) { return detect_text_compression(start); };
  return file_dataset("text_line_dataset", filenames, {options.compression_type, detect, read_line});
}

Dataset tfrecord_dataset(const Filenames& filenames, const RecordOptions& options) {
  const auto detect = [](std::string_view, std::string_view start) { return detect_tfrecord_compression(start); };
  return file_dataset("tfrecord_dataset", filenames, {options.compression_type, detect, read_tfrecord});
}

Dataset fixed_length_record_dataset(const Filenames& filenames, int64_t record_bytes,
                                    const FixedLengthRecordOptions& options) {
  const auto checked = [](std::string_view name, int64_t bytes, int64_t least) {
    if (bytes < least || bytes > kMostRecordBytes) {
      fail("fixed_length_record_dataset: {} is {}; it must be from {} to 1 GiB.", name, bytes, least);
    }
    return bytes;
  };
  const FixedLengthFormat format{checked("record_bytes", record_bytes, 1),
                                 checked("header_bytes", options.header_bytes, 0),
                                 checked("footer_bytes", options.footer_bytes, 0)};
  return file_dataset("fixed_length_record_dataset", filenames,
                      {options.compression_type, FixedLengthFormat::detect, format});
}

Dataset Dataset::list_files(const Filenames& file_pattern, const ListFilesOptions& options) {
  const std::vector<std::string> paths =
      expand(evaluate_constant(checked_names("list_files", file_pattern), "The pattern of list_files"));
  const Dataset sorted = from_tensor_slices(constant(paths));
  return options.shuffle ? sorted.shuffle(std::ssize(paths), {.seed = options.seed}) : sorted;
}

}  // namespace reckon
