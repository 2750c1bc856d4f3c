// TF's messages, with their field numbers:
//   Example {1: Features}    Features {1: repeated entry {1: key, 2: Feature}}
//   Feature {one of 1: BytesList, 2: FloatList, 3: Int64List}    each list {1: repeated value}
//   SequenceExample {1: Features, 2: {1: repeated entry {1: key, 2: FeatureList}}}    FeatureList {1: repeated Feature}
#include "formats/example.h"

#include <algorithm>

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

// The values of a repeated field 1.
template <class Visit>
bool for_each_item(std::string_view message, const Visit& visit) {
  return for_each_field(message,
                        [&](const Field& field) { return field.is(1) ? visit(field.bytes) : field.number != 1; });
}

// The keys and values of the map in field `number`.
template <class Visit>
bool for_each_entry(std::string_view example, uint64_t number, const Visit& visit) {
  const auto visit_entry = [&](std::string_view entry) {
    std::string_view key, value;
    const auto keep = [&](const Field& field) {
      if (field.is(1)) key = field.bytes;
      if (field.is(2)) value = field.bytes;
      return field.is(2) || field.number != 2;
    };
    return for_each_field(entry, keep) && visit(key, value);
  };
  return for_each_field(example,
                        [&](const Field& map) { return !map.is(number) || for_each_item(map.bytes, visit_entry); });
}

bool read_feature(std::string_view feature, WireList& list) {
  return for_each_field(feature, [&](const Field& field) {
    if (field.number > 3) return true;
    list = {static_cast<WireList::Kind>(field.number), field.bytes};
    return field.type == kDelimited;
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

std::string serialize_feature(const Example::Feature& values) {
  std::string feature;
  append_field(feature, values.index() + 1, std::visit([](const auto& list) { return serialize_list(list); }, values));
  return feature;
}

std::string serialize_steps(const FeatureList& steps) {
  std::string list;
  for (const Example::Feature& step : steps) append_field(list, 1, serialize_feature(step));
  return list;
}

template <class T>
void append_map(std::string& out, uint64_t number, const std::map<std::string, T>& map,
                std::string (*serialize)(const T&)) {
  std::string entries;
  for (const auto& [key, value] : map) {
    std::string entry;
    append_field(entry, 1, key);
    append_field(entry, 2, serialize(value));
    append_field(entries, 1, entry);
  }
  append_field(out, number, entries);
}

[[noreturn]] void refuse(std::string_view bytes) { fail("{} is not a serialized Example.", quote(bytes)); }

template <class List, class Item = List::value_type>
List parse_list(const WireList& list, std::string_view example) {
  std::vector<Item> values;
  if (!append_values(list, values)) refuse(example);
  return List(values.begin(), values.end());
}

Example::Feature parse_feature(const WireList& list, std::string_view example) {
  if (list.kind == WireList::Kind::kFloat) return parse_list<FloatList>(list, example);
  if (list.kind == WireList::Kind::kInt64) return parse_list<Int64List>(list, example);
  return parse_list<BytesList, std::string_view>(list, example);
}

FeatureList parse_steps(std::string_view steps, std::string_view example) {
  std::vector<WireList> lists;
  WireList empty;
  const auto keep = [&](WireList list) {
    lists.push_back(list);
    empty.kind = std::max(empty.kind, list.kind);
  };
  if (!for_each_step(steps, keep)) refuse(example);
  FeatureList parsed;
  parsed.reserve(lists.size());
  for (const WireList& list : lists) {
    parsed.push_back(parse_feature(list.kind == WireList::Kind::kNone ? empty : list, example));
  }
  return parsed;
}

}  // namespace

bool for_each_feature(std::string_view example, FunctionRef<void(std::string_view, WireList)> visit) {
  return for_each_entry(example, 1, [&](std::string_view key, std::string_view feature) {
    WireList list;
    return read_feature(feature, list) && (visit(key, list), true);
  });
}

bool for_each_feature_list(std::string_view example, FunctionRef<void(std::string_view, std::string_view)> visit) {
  return for_each_entry(example, 2,
                        [&](std::string_view key, std::string_view steps) { return visit(key, steps), true; });
}

bool for_each_step(std::string_view steps, FunctionRef<void(WireList)> visit) {
  return for_each_item(steps, [&](std::string_view feature) {
    WireList list;
    return read_feature(feature, list) && (visit(list), true);
  });
}

bool append_values(const WireList& list, std::vector<std::string_view>& out) {
  return for_each_item(list.bytes, [&](std::string_view value) { return out.push_back(value), true; });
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
  const bool is_whole = for_each_feature(serialized, [&](std::string_view key, WireList list) {
    example.features.erase(std::string(key));
    if (list.kind != WireList::Kind::kNone) example.features.emplace(key, parse_feature(list, serialized));
  });
  if (!is_whole) refuse(serialized);
  return example;
}

std::string Example::serialize() const {
  std::string example;
  append_map(example, 1, features, serialize_feature);
  return example;
}

SequenceExample SequenceExample::parse(std::string_view serialized) {
  SequenceExample example{.context = Example::parse(serialized)};
  const bool is_whole = for_each_feature_list(serialized, [&](std::string_view key, std::string_view steps) {
    example.feature_lists[std::string(key)] = parse_steps(steps, serialized);
  });
  if (!is_whole) refuse(serialized);
  return example;
}

std::string SequenceExample::serialize() const {
  std::string example = context.serialize();
  append_map(example, 2, feature_lists, serialize_steps);
  return example;
}

}  // namespace reckon
