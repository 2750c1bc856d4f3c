// TF's messages, with their field numbers:
//   Example {1: Features}    Features {1: repeated entry {1: key, 2: Feature}}
//   Feature {one of 1: BytesList, 2: FloatList, 3: Int64List}    each list {1: repeated value}
#include "formats/example.h"

#include "base/messages.h"
#include "formats/coding.h"
#include "reckon/formats/example.h"

namespace reckon {
namespace {

enum WireType : uint64_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

struct Field {
  uint64_t number;
  uint64_t type;
  std::string_view bytes;  // Without a tag or length, so a lone number looks like a packed list of one.

  [[nodiscard]] bool is(uint64_t wanted) const { return number == wanted && type == kDelimited; }
};

// Leaves `rest` at the first byte of the value.
std::optional<uint64_t> take_size(uint64_t type, std::string_view& rest) {
  if (type == kDelimited) return take_varint(rest);
  if (type == kFixed32) return 4;
  if (type == kFixed64) return 8;
  std::string_view after = rest;
  if (type != kVarint || !take_varint(after)) return std::nullopt;
  return rest.size() - after.size();
}

// Stops if `visit` returns false.
template <class Visit>
bool for_each_field(std::string_view message, const Visit& visit) {
  while (!message.empty()) {
    const uint64_t tag = take_varint(message).value_or(0);
    const std::optional<uint64_t> size = take_size(tag & 7, message);
    if (tag >> 3 == 0 || !size || *size > message.size()) return false;
    if (!visit(Field{tag >> 3, tag & 7, message.substr(0, *size)})) return false;
    message.remove_prefix(*size);
  }
  return true;
}

bool read_entry(std::string_view entry, std::string_view& key, WireList& list) {
  const auto read_list = [&](const Field& field) {
    if (field.number > 3) return true;
    list = {static_cast<WireList::Kind>(field.number), field.bytes};
    return field.type == kDelimited;
  };
  return for_each_field(entry, [&](const Field& field) {
    if (field.is(1)) key = field.bytes;
    return field.is(2) ? for_each_field(field.bytes, read_list) : field.number != 2;
  });
}

void append_field(std::string& out, uint64_t number, std::string_view bytes) {
  append_varint(out, number << 3 | kDelimited);
  append_varint(out, bytes.size());
  out += bytes;
}

std::string serialize_list(const BytesList& values) {
  std::string list;
  for (const std::string& value : values) append_field(list, 1, value);
  return list;
}

template <class Number>
std::string serialize_list(const std::vector<Number>& values) {
  std::string packed, list;
  for (const Number value : values) {
    if constexpr (std::same_as<Number, float>) {
      append_fixed(packed, std::bit_cast<uint32_t>(value));
    } else {
      append_varint(packed, value);
    }
  }
  if (!packed.empty()) append_field(list, 1, packed);
  return list;
}

[[noreturn]] void refuse(std::string_view bytes) { fail("{} is not a serialized Example.", quote(bytes)); }

template <class List, class Item = List::value_type>
List parse_list(const WireList& list, std::string_view example) {
  std::vector<Item> values;
  if (!append_values(list, values)) refuse(example);
  return List(values.begin(), values.end());
}

}  // namespace

bool for_each_feature(std::string_view example, FunctionRef<void(std::string_view, WireList)> visit) {
  const auto visit_entry = [&](const Field& entry) {
    if (!entry.is(1)) return entry.number != 1;
    std::string_view key;
    WireList list;
    if (!read_entry(entry.bytes, key, list)) return false;
    visit(key, list);
    return true;
  };
  return for_each_field(example,
                        [&](const Field& field) { return !field.is(1) || for_each_field(field.bytes, visit_entry); });
}

bool append_values(const WireList& list, std::vector<std::string_view>& out) {
  return for_each_field(list.bytes, [&](const Field& field) {
    if (field.is(1)) out.push_back(field.bytes);
    return field.is(1) || field.number != 1;
  });
}

bool append_values(const WireList& list, std::vector<float>& out) {
  return for_each_field(list.bytes, [&](const Field& field) {
    if (field.number != 1) return true;
    if ((field.type != kDelimited && field.type != kFixed32) || field.bytes.size() % sizeof(float) != 0) return false;
    const size_t before = out.size();
    out.resize(before + field.bytes.size() / sizeof(float));
    field.bytes.copy(reinterpret_cast<char*>(out.data() + before), field.bytes.size());
    return true;
  });
}

bool append_values(const WireList& list, std::vector<int64_t>& out) {
  return for_each_field(list.bytes, [&](const Field& field) {
    if (field.number != 1) return true;
    if (field.type != kDelimited && field.type != kVarint) return false;
    for (std::string_view rest = field.bytes; !rest.empty();) {
      const std::optional<uint64_t> value = take_varint(rest);
      if (!value) return false;
      out.push_back(static_cast<int64_t>(*value));
    }
    return true;
  });
}

Example Example::parse(std::string_view serialized) {
  Example example;
  const bool is_whole = for_each_feature(serialized, [&](std::string_view name, WireList list) {
    using enum WireList::Kind;
    const std::string key(name);
    if (list.kind == kNone) example.features.erase(key);
    if (list.kind == kBytes) example.features[key] = parse_list<BytesList, std::string_view>(list, serialized);
    if (list.kind == kFloat) example.features[key] = parse_list<FloatList>(list, serialized);
    if (list.kind == kInt64) example.features[key] = parse_list<Int64List>(list, serialized);
  });
  if (!is_whole) refuse(serialized);
  return example;
}

std::string Example::serialize() const {
  std::string entries, example;
  for (const auto& [key, values] : features) {
    std::string feature, entry;
    append_field(feature, values.index() + 1,
                 std::visit([](const auto& list) { return serialize_list(list); }, values));
    append_field(entry, 1, key);
    append_field(entry, 2, feature);
    append_field(entries, 1, entry);
  }
  append_field(example, 1, entries);
  return example;
}

}  // namespace reckon
