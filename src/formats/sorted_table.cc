#include "formats/sorted_table.h"

#include <leveldb/env.h>
#include <leveldb/iterator.h>
#include <leveldb/table.h>
#include <leveldb/table_builder.h>

#include <memory>
#include <utility>

#include "formats/coding.h"

namespace reckon {
namespace {

constexpr size_t kFooterSize = 48;
constexpr size_t kBlockSize = 256 << 10;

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

struct MemorySource final : leveldb::RandomAccessFile {
  std::string_view bytes;

  leveldb::Status Read(uint64_t offset, size_t size, leveldb::Slice* result, char*) const override {
    if (offset > bytes.size() || size > bytes.size() - offset) return leveldb::Status::Corruption("cut short");
    *result = {bytes.data() + offset, size};
    return {};
  }
};

// Removes an offset and a size from the front of `handle`, and gives that block if `file` holds it.
std::optional<std::string_view> take_block(std::string_view& handle, std::string_view file) {
  const auto offset = take_varint(handle), size = take_varint(handle);
  if (!offset || !size || *offset > file.size() || *size > file.size() - *offset) return std::nullopt;
  return file.substr(*offset, *size);
}

// LevelDB allocates a block's stated size before it reads the block, so every size is checked first.
bool blocks_lie_within(std::string_view file) {
  if (file.size() < kFooterSize) return false;
  std::string_view footer = file.substr(file.size() - kFooterSize);
  const auto meta = take_block(footer, file), index = take_block(footer, file);
  if (!meta || !index || index->size() < sizeof(uint32_t)) return false;

  std::string_view tail = index->substr(index->size() - sizeof(uint32_t));
  const uint64_t restarts_size = (uint64_t{*take_fixed<uint32_t>(tail)} + 1) * sizeof(uint32_t);
  if (restarts_size > index->size()) return false;
  for (std::string_view entries = index->substr(0, index->size() - restarts_size); !entries.empty();) {
    const auto shared = take_varint(entries), key_size = take_varint(entries), handle_size = take_varint(entries);
    if (!shared || !key_size || !handle_size || *key_size > entries.size()) return false;
    std::string_view handle = entries.substr(*key_size, *handle_size);
    entries.remove_prefix(*key_size + handle.size());
    if (!take_block(handle, file)) return false;
  }
  return true;
}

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

std::optional<SortedTable> decode_sorted_table(std::string_view bytes) {
  if (!blocks_lie_within(bytes)) return std::nullopt;
  MemorySource source;
  source.bytes = bytes;
  leveldb::Options options;
  options.paranoid_checks = true;
  leveldb::Table* opened = nullptr;
  if (!leveldb::Table::Open(options, &source, bytes.size(), &opened).ok()) return std::nullopt;
  const std::unique_ptr<leveldb::Table> reader(opened);

  leveldb::ReadOptions checked;
  checked.verify_checksums = true;
  const std::unique_ptr<leveldb::Iterator> entry(reader->NewIterator(checked));
  SortedTable table;
  for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
    table.emplace_hint(table.end(), entry->key().ToString(), entry->value().ToString());
  }
  return entry->status().ok() ? std::optional(std::move(table)) : std::nullopt;
}

}  // namespace reckon
