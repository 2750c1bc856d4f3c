// LevelDB writes the tables. Its reader is not used, because it trusts the sizes in a file and cannot say where the
// damage is.
#include "formats/sorted_table.h"

#include <leveldb/env.h>
#include <leveldb/table_builder.h>

#include <optional>
#include <utility>

#include "base/messages.h"
#include "formats/coding.h"

namespace reckon {
namespace {

constexpr size_t kFooterSize = 48;
constexpr size_t kBlockSize = 256 << 10;
constexpr size_t kTrailerSize = 5;  // After each block: how it is compressed, and the checksum.
// A key repeats part of the one before it, and writers start afresh at every 16th.
constexpr size_t kMostKeyGrowth = 64;

struct MemorySink final : leveldb::WritableFile {
  std::string bytes;

  leveldb::Status Append(const leveldb::Slice& data) override {
    bytes.append(data.data(), data.size());
    return {};
  }
  leveldb::Status Close() override { return {}; }
  leveldb::Status Flush() override { return {}; }
  leveldb::Status Sync() override { return {}; }
};

std::optional<size_t> take_little_endian(std::string_view& bytes, size_t size) {
  if (bytes.size() < size) return std::nullopt;
  size_t number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), size);
  bytes.remove_prefix(size);
  return number;
}

// Snappy's format is the size, then literal runs and copies of earlier output. The low bits of a tag tell which.
std::optional<std::string> uncompress_snappy(std::string_view bytes) {
  const std::optional<uint64_t> size = take_varint(bytes);
  std::string out;
  while (const auto tag = take_fixed<uint8_t>(bytes)) {
    const size_t kind = *tag & 3U, high = *tag >> 2U;
    if (kind == 0) {
      const std::optional<size_t> last = high < 60 ? high : take_little_endian(bytes, high - 59);
      if (!last || *last >= bytes.size()) return std::nullopt;
      out += bytes.substr(0, *last + 1);
      bytes.remove_prefix(*last + 1);
      continue;
    }
    std::optional<size_t> distance = take_little_endian(bytes, kind == 3 ? 4 : kind);
    if (distance && kind == 1) *distance += (high >> 3U) << 8U;
    if (!distance || *distance == 0 || *distance > out.size()) return std::nullopt;
    for (size_t left = kind == 1 ? (high & 7U) + 4 : high + 1; left > 0; --left) out += out[out.size() - *distance];
  }
  return out.size() == size ? std::optional(std::move(out)) : std::nullopt;
}

struct SortedTableReader {
  std::string_view file;
  std::string_view path;
  std::string_view remedy;

  [[noreturn]] void refuse(size_t offset, std::string_view fault) const {
    fail<DataLoss>("{} is damaged at byte {}: {}. {}", path, offset, fault, remedy);
  }

  // `handle`, which lies at `at`, is the block's offset and size. The block must lie in [begin, end).
  // Returns where it ends.
  size_t read_block(std::string_view handle, size_t at, size_t begin, size_t end,
                    FunctionRef<void(const TableRow&)> visit) const {
    const auto offset = take_varint(handle), size = take_varint(handle);
    if (!offset || !size || *offset < begin || *offset > end || *size > end || *size + kTrailerSize > end - *offset) {
      refuse(at, "it names a block that the file does not hold");
    }
    std::string_view checksum = file.substr(*offset + *size + 1);
    if (Checksum().add(file.substr(*offset, *size + 1)).masked() != take_fixed<uint32_t>(checksum)) {
      refuse(*offset, fmt::format("the block of {} bytes there fails its checksum", *size));
    }
    const std::string_view block = file.substr(*offset, *size);
    if (const char compression = file[*offset + *size]; compression == 0) {
      read_rows(block, *offset, /*is_compressed=*/false, visit);
    } else if (const auto plain = compression == 1 ? uncompress_snappy(block) : std::nullopt) {
      read_rows(*plain, *offset, /*is_compressed=*/true, visit);
    } else {
      refuse(*offset, "the block there is neither plain nor compressed by Snappy");
    }
    return *offset + *size + kTrailerSize;
  }

  // A block ends with the places where its keys start afresh, and their count.
  void read_rows(std::string_view block, size_t offset, bool is_compressed,
                 FunctionRef<void(const TableRow&)> visit) const {
    std::string_view tail = block.substr(block.size() - std::min(block.size(), sizeof(uint32_t)));
    const size_t restarts_size = (size_t{take_fixed<uint32_t>(tail).value_or(0)} + 1) * sizeof(uint32_t);
    if (restarts_size > block.size()) refuse(offset, "the block there is smaller than it says");
    std::string key;
    size_t key_bytes = 0;
    for (std::string_view rest = block.substr(0, block.size() - restarts_size); !rest.empty();) {
      const size_t at = offset + (is_compressed ? 0 : rest.data() - block.data());
      const auto shared = take_varint(rest), own = take_varint(rest), size = take_varint(rest);
      if (!shared || !own || !size || *shared > key.size() || *own > rest.size() || *size > rest.size() - *own) {
        refuse(at, "the entry there is larger than its block");
      }
      key.resize(*shared);
      key += rest.substr(0, *own);
      key_bytes += key.size();
      if (key_bytes > kMostKeyGrowth * block.size()) refuse(at, "the names there are far larger than their block");
      visit({key, rest.substr(*own, *size), static_cast<int64_t>(at)});
      rest.remove_prefix(*own + *size);
    }
  }
};

}  // namespace

std::string encode_sorted_table(const SortedTable& table) {
  leveldb::Options options;
  options.block_size = kBlockSize;
  options.compression = leveldb::kNoCompression;
  MemorySink sink;
  leveldb::TableBuilder builder(options, &sink);
  for (const auto& [key, value] : table) builder.Add(key, value);
  builder.Finish();
  return std::move(sink.bytes);
}

void read_sorted_table(std::string_view bytes, std::string_view path, std::string_view remedy,
                       FunctionRef<void(const TableRow&)> visit) {
  if (bytes.size() < kFooterSize || !bytes.ends_with(kSortedTableMagic)) {
    fail<DataLoss>("{} is cut short, damaged or not the index of a checkpoint: it ends at byte {} without a footer. {}",
                   path, bytes.size(), remedy);
  }
  const SortedTableReader reader{bytes, path, remedy};
  const size_t footer = bytes.size() - kFooterSize;
  std::string_view handles = bytes.substr(footer);
  if (!take_varint(handles) || !take_varint(handles)) reader.refuse(footer, "the footer there makes no sense");

  size_t next_block = 0;
  std::optional<std::string> last_key;
  reader.read_block(handles, footer, 0, footer, [&](const TableRow& block) {
    next_block = reader.read_block(block.value, block.offset, next_block, footer, [&](const TableRow& row) {
      if (last_key && row.key <= *last_key) reader.refuse(row.offset, "the entry there is out of order");
      last_key = row.key;
      visit(row);
    });
  });
}

}  // namespace reckon
