// Tells the kinds apart. A name counts only where there is no content to go by.
#include "inspect/description.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/files.h"
#include "base/messages.h"
#include "checkpoint/folder.h"
#include "formats/event_reader.h"
#include "formats/lines.h"
#include "formats/tfrecord.h"
#include "formats/utf8.h"
#include "inspect/kinds.h"
#include "saved_model/folder.h"

namespace reckon::inspect {
namespace {

namespace fs = std::filesystem;
using std::string_view_literals::operator""sv;

constexpr std::string_view kIndexEnding = ".index";
constexpr std::string_view kIndexMagic = "\x57\xFB\x80\x8B\x24\x75\x47\xDB";
constexpr size_t kSniffedBytes = 4096;

fs::file_type type_at(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

// Up to `count` bytes, from the start of a file or with `from_end` from its end.
std::string edge_of(const std::string& path, int64_t count, bool from_end = false) {
  InputFile file(path);
  if (from_end) file.seek(std::max<int64_t>(0, file.size().value_or(0) - count));
  std::string bytes(count, '\0');
  bytes.resize(file.read(std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

bool ends_as_index(const std::string& path) {
  return edge_of(path, kIndexMagic.size(), /*from_end=*/true) == kIndexMagic;
}

// The files of a bundle find each other by name, and its data has no mark at all.
std::optional<std::string> bundle_of(const std::string& path) {
  std::string prefix = path.substr(0, path.rfind('.'));
  const std::string ending = path.substr(prefix.size());
  if (ending.starts_with(".data-") && ending.size() == ".data-00000-of-00001"sv.size()) return prefix;
  if (ending == ".meta" && path_exists(prefix + std::string(kIndexEnding))) return prefix;
  if (ending != kIndexEnding) return std::nullopt;
  const auto is_its_data = [&](const std::string& name) { return name.starts_with(base_name(prefix) + ".data-"); };
  if (ends_as_index(path) || std::ranges::any_of(list_folder(parent_folder(path)), is_its_data)) return prefix;
  return std::nullopt;
}

bool has_wide_byte_order_mark(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.starts_with("\0\0\xFE\xFF"sv);
}

// It may be cut or damaged, so the checksum need not match. The upper half of a length is zeros.
bool resembles_record(std::string_view start) {
  if (starts_with_tfrecord(start)) return true;
  if (has_wide_byte_order_mark(start)) return false;
  if (start.size() < sizeof(uint64_t)) return start.find_first_of("\r\n", 1) == std::string_view::npos && start != "\n";
  return std::ranges::count(start.substr(4, 4), '\0') >= 3;
}

bool is_binary(std::string_view start) {
  const auto is_control = [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < ' '); };
  return !has_wide_byte_order_mark(start) && find_invalid_utf8(start) != std::string_view::npos &&
         50 * std::ranges::count_if(start, is_control) > std::ssize(start);
}

bool holds_records(const std::string& path) {
  ByteReader file(path, std::nullopt, [](std::string_view start) {
    return starts_with_tfrecord(start) ? Compression::kNone : detect_text_compression(start);
  });
  const std::string_view start = file.peek(sizeof(uint64_t)).substr(0, kSniffedBytes);
  // Damage to compressed data shows as noise, long before zlib can tell.
  return resembles_record(start) || (file.compression() != Compression::kNone && is_binary(start));
}

bool holds_events(const std::string& path) {
  ByteReader file = open_tfrecords(path);
  const std::optional<std::string_view> first = read_tfrecord(file);
  return first ? is_event(*first) : base_name(path).find("tfevents") != std::string::npos;
}

Description describe_file(const std::string& path) {
  if (const std::optional<std::string> prefix = bundle_of(path)) {
    const std::string index = *prefix + std::string(kIndexEnding);
    if (!path_exists(index)) fail_on_file("read", index, ENOENT);
    return describe_checkpoint(*prefix);
  }
  const std::string name = base_name(path), start = edge_of(path, kSniffedBytes);
  if (name == kTfGraphFile) return describe_export(parent_folder(path));
  if (name == "checkpoint" && start.find("model_checkpoint_path") != std::string::npos) {
    return describe_checkpoint(parent_folder(path));
  }
  if (start.empty()) {
    notice("{} is empty.", path);
    if (name.ends_with(".csv") || name.ends_with(".tsv")) return describe_table(path);
  }
  if (!starts_with_tfrecord(start)) {
    refuse_other_compression(path, start);
    if (ends_as_index(path)) {
      fail(
          "{} is the index of a checkpoint, or a whole one in the format before TensorFlow 0.12. Name an index "
          "PREFIX.index, beside its PREFIX.data files.",
          path);
    }
  }
  if (holds_records(path)) {
    if (holds_events(path)) return describe_events({{".", path}});
    return describe_records(path);
  }
  // The reader of tables names the formats that tables come in.
  if (is_binary(start) && !start.starts_with("PAR1") && !start.starts_with("\x1F\x8B\x08")) {
    fail<DataLoss>(
        "{} is no table, TFRecord, event file or checkpoint, or is damaged at byte 0: it starts with {}. Check the "
        "path.",
        path, quote(start.substr(0, 24)));
  }
  return describe_table(path);
}

// One with the usual name is taken unseen, so that damage at its start is reported.
void add_event_files(const std::string& folder, const std::string& run, std::vector<EventFile>& files) {
  for (const std::string& name : list_folder(folder)) {
    const std::string path = join_path(folder, name);
    if (type_at(path) != fs::file_type::regular) continue;
    if (name.find(".tfevents.") != std::string::npos || edge_of(path, 64).find("brain.Event:") != std::string::npos) {
      files.push_back({run, path});
    }
  }
}

Description describe_folder(const std::string& folder) {
  if (is_export(folder) || std::ranges::any_of(list_versions(folder), is_export, &ExportVersion::path)) {
    return describe_export(folder);
  }
  if (!list_checkpoints(folder).empty()) return describe_checkpoint(folder);

  const std::vector<std::string> names = list_folder(folder);
  std::vector<std::string> indexes;
  std::vector<EventFile> events;
  add_event_files(folder, ".", events);
  for (const std::string& name : names) {
    const std::string path = join_path(folder, name);
    if (type_at(path) == fs::file_type::directory) add_event_files(path, name, events);
    if (type_at(path) == fs::file_type::regular && name.ends_with(kIndexEnding) && bundle_of(path)) {
      indexes.push_back(name);
    }
  }
  if (indexes.size() == 1) return describe_checkpoint(join_path(folder, indexes.front()));
  if (indexes.size() > 1) {
    fail("{} holds several checkpoints and no list of them. Name one: {}.", folder, list_names(indexes));
  }
  if (!events.empty()) return describe_events(events);
  fail("The folder {} holds no checkpoint, export or event file. {}", folder,
       names.empty() ? "It is empty; check the path." : fmt::format("Name something in it: {}.", list_names(names)));
}

}  // namespace

Description describe(const std::string& path) {
  const fs::file_type type = type_at(path);
  if (type == fs::file_type::directory) return describe_folder(path);
  if (type == fs::file_type::not_found && path_exists(path + std::string(kIndexEnding))) {
    return describe_checkpoint(path);
  }
  if (type != fs::file_type::regular && path_exists(path)) {
    fail("{} is a pipe or a device, and inspect reads its input more than once. Save it to a file first.", path);
  }
  if (type != fs::file_type::regular) std::ignore = InputFile(path);  // It says why the path cannot be read.
  return describe_file(path);
}

}  // namespace reckon::inspect
