// Cutting and joining strings.
#include "reckon/ops/strings.h"

#include <algorithm>
#include <limits>

#include "base/function_ref.h"
#include "formats/letters.h"
#include "ops/families.h"
#include "ops/ids.h"
#include "ops/sizes.h"
#include "ops/text.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

using Emit = FunctionRef<void(std::string_view)>;

struct Splitter : AttrObject {
  explicit Splitter(const Attrs& attrs)
      : separator(attrs.get<std::string>("separator")),
        skip_empty(attrs.get<bool>("skip_empty")),
        maxsplit(attrs.get<int64_t>("maxsplit")) {}

  std::string separator;
  bool skip_empty;
  int64_t maxsplit;
};

void split_at_bytes(std::string_view text, const Splitter& splitter, Emit emit) {
  const std::string_view delimiters = splitter.separator;
  if (delimiters.empty()) {
    for (size_t i = 0; i < text.size(); ++i) emit(text.substr(i, 1));
    return;
  }
  size_t first = 0;
  const auto cut_at = [&](size_t end) {
    if (end > first || !splitter.skip_empty) emit({text.data() + first, end - first});
    first = end + 1;
  };
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == delimiters[0] || (delimiters.size() > 1 && delimiters.find(text[i]) != std::string::npos)) cut_at(i);
  }
  if (!text.empty()) cut_at(text.size());
}

void split_at_separator(std::string_view text, const Splitter& splitter, Emit emit) {
  const bool at_spaces = splitter.separator.empty();
  const auto skip_spaces = [&] { text.remove_prefix(std::min(text.find_first_not_of(kWhiteSpace), text.size())); };
  if (at_spaces && splitter.maxsplit != 0) skip_spaces();
  int64_t cuts = 0;
  for (; cuts != splitter.maxsplit; ++cuts) {
    const size_t end =
        at_spaces ? std::min(text.find_first_of(kWhiteSpace), text.size()) : text.find(splitter.separator);
    if (text.empty() || end == std::string_view::npos) break;
    emit(text.substr(0, end));
    text.remove_prefix(end + splitter.separator.size());
    if (at_spaces) skip_spaces();
  }
  // At the limit, TF keeps even an empty rest.
  if (!at_spaces || cuts == splitter.maxsplit) emit(text);
}

void expect_rows(const Node& node, const Shape& shape) {
  if (shape.rank() > 1) node.reject("it takes a scalar or a vector, not shape {}.", shape);
}

OpDef splitting_op(std::string_view name, void (*cut)(std::string_view, const Splitter&, Emit)) {
  const auto infer = [](const Node& node) {
    expect_dtype(node, 0, DType::kString);
    expect_rows(node, node.shape(0));
    const int64_t rows = node.shape(0).num_elements();
    return Types{{DType::kString, {Shape::kUnknown}}, {DType::kInt64, {rows == Shape::kUnknown ? rows : rows + 1}}};
  };
  const auto kernel = [cut](KernelArgs& args) {
    const Value& strings = args.input(0);
    expect_rows(args.node(), strings.shape());
    const auto& splitter = args.attrs().object<Splitter>(kPrepared);
    const auto splits = args.output(1, {strings.size() + 1}).mutable_data<int64_t>();
    auto& pieces = args.scratch<std::vector<std::string_view>>();
    pieces.clear();
    splits[0] = 0;
    for (int64_t row = 0; row < strings.size(); ++row) {
      cut(strings.string(row), splitter, [&](std::string_view piece) { pieces.push_back(piece); });
      splits[row + 1] = std::ssize(pieces);
    }
    Value& out = args.output(0, {std::ssize(pieces)});
    for (const std::string_view piece : pieces) out.append_string(piece);
  };
  return {.name = name, .prepare = prepare_as<Splitter>, .infer = infer, .kernel = kernel};
}

const OpDef kStringSplit = splitting_op("StringSplit", split_at_bytes);
const OpDef kStringSplitV2 = splitting_op("StringSplitV2", split_at_separator);

RaggedTensor make_split(const OpDef& op, const Tensor& strings, std::string_view separator, bool skip_empty,
                        int64_t maxsplit) {
  const NodePtr node = make_node(
      op, {strings}, {{"separator", std::string(separator)}, {"skip_empty", skip_empty}, {"maxsplit", maxsplit}});
  return {{node, 0}, {node, 1}};
}

template <class ShapeOf>
Shape shape_of_parts(const Node& node, const ShapeOf& shape_of) {
  Shape joined;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (shape_of(i).rank() != 0) joined = joined.rank() == 0 ? shape_of(i) : merge_shapes(node, joined, shape_of(i));
  }
  return joined;
}

const OpDef kStringJoin{
    .name = "StringJoin",
    .infer =
        [](const Node& node) {
          for (size_t i = 0; i < node.inputs.size(); ++i) expect_dtype(node, i, DType::kString);
          return Types{{DType::kString, shape_of_parts(node, [&](size_t i) -> const Shape& { return node.shape(i); })}};
        },
    .kernel =
        [](KernelArgs& args) {
          Value& out = args.output(
              0, shape_of_parts(args.node(), [&](size_t i) -> const Shape& { return args.input(i).shape(); }));
          const auto& separator = args.attrs().get<std::string>("separator");
          auto& buffer = args.scratch<std::string>();
          for (int64_t element = 0; element < out.size(); ++element) {
            buffer.clear();
            for (size_t i = 0; i < args.num_inputs(); ++i) {
              if (i > 0) buffer += separator;
              buffer += args.input(i).string(args.input(i).shape().rank() == 0 ? 0 : element);
            }
            out.append_string(buffer);
          }
        },
};

// (values, row splits).
const OpDef kJoinRows{
    .name = "JoinRows",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kString);
          expect_dtype(node, 1, DType::kInt64);
          for (const size_t input : {0, 1}) expect_rank(node, node.shape(input), 1);
          return Types{{DType::kString, {rows_of_splits(node.shape(1))}}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value& pieces = args.input(0);
          const auto splits = checked_splits(args.node(), args.input(1), pieces.size());
          const auto& separator = args.attrs().get<std::string>("separator");
          Value& out = args.output(0, {std::ssize(splits) - 1});
          auto& buffer = args.scratch<std::string>();
          for (int64_t row = 0; row < out.size(); ++row) {
            buffer.clear();
            for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
              if (i > splits[row]) buffer += separator;
              buffer += pieces.string(i);
            }
            out.append_string(buffer);
          }
        },
};

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

int64_t length_of(std::string_view text, bool in_characters) {
  return in_characters ? std::ranges::count_if(text, starts_character) : std::ssize(text);
}

// The bytes that the first `count` units take, or all if there are fewer.
size_t bytes_of(std::string_view text, int64_t count, bool in_characters) {
  if (!in_characters) return std::min<size_t>(count, text.size());
  return std::ranges::find_if(text, [&](char byte) { return starts_character(byte) && count-- == 0; }) - text.begin();
}

const OpDef kStringLength{
    .name = "StringLength",
    .infer = strings_to(DType::kInt32),
    .kernel =
        [](KernelArgs& args) {
          const bool in_characters = args.attrs().get<bool>("utf8");
          measure_strings(args,
                          [&](std::string_view text) { return static_cast<int32_t>(length_of(text, in_characters)); });
        },
};

std::string_view part_of_string(const Node& node, std::string_view text, int64_t pos, int64_t len, bool in_characters) {
  const int64_t length = length_of(text, in_characters);
  if (pos < -length || pos > length) node.reject("position {} is outside {}.", pos, quote(text));
  text.remove_prefix(bytes_of(text, pos < 0 ? pos + length : pos, in_characters));
  return len < 0 ? text : text.substr(0, bytes_of(text, len, in_characters));
}

const OpDef kSubstr{
    .name = "Substr",
    .infer = strings_to(DType::kString),
    .kernel =
        [](KernelArgs& args) {
          const int64_t pos = args.attrs().get<int64_t>("pos"), len = args.attrs().get<int64_t>("len");
          const bool in_characters = args.attrs().get<bool>("utf8");
          map_strings(args, [&](std::string_view text, std::string&) {
            return part_of_string(args.node(), text, pos, len, in_characters);
          });
        },
};

// (strings, positions, lengths), which have been broadcast to one shape.
const OpDef kSubstrEach{
    .name = "SubstrEach",
    .infer =
        [](const Node& node) {
          for (const size_t input : {1, 2}) expect_dtype(node, input, DType::kInt64);
          return strings_to(DType::kString)(node);
        },
    .kernel =
        [](KernelArgs& args) {
          for (const size_t input : {1, 2}) merge_shapes(args.node(), args.input(0).shape(), args.input(input).shape());
          auto pos = args.input(1).data<int64_t>().begin(), len = args.input(2).data<int64_t>().begin();
          const bool in_characters = args.attrs().get<bool>("utf8");
          map_strings(args, [&](std::string_view text, std::string&) {
            return part_of_string(args.node(), text, *pos++, *len++, in_characters);
          });
        },
};

// MurmurHash64A, with TF's seed.
uint64_t murmur64(std::string_view bytes) {
  constexpr uint64_t kFactor = 0xc6a4a7935bd1e995, kSeed = 0xDECAFCAFFE;
  const auto mix = [](uint64_t x) { return x ^ (x >> 47); };
  uint64_t hash = kSeed ^ (bytes.size() * kFactor);
  while (!bytes.empty()) {
    uint64_t word = 0;
    const size_t taken = bytes.copy(reinterpret_cast<char*>(&word), sizeof(word));
    hash = (hash ^ (taken == sizeof(word) ? mix(word * kFactor) * kFactor : word)) * kFactor;
    bytes.remove_prefix(taken);
  }
  return mix(mix(hash) * kFactor);
}

const OpDef kOldHashBucket{
    .name = "StringToHashBucket",
    .infer =
        [](const Node& node) {
          expect_positive(node, "buckets");
          return strings_to(DType::kInt64)(node);
        },
    .kernel =
        [](KernelArgs& args) {
          const auto buckets = static_cast<uint64_t>(args.attrs().get<int64_t>("buckets"));
          measure_strings(args, [&](std::string_view text) { return static_cast<int64_t>(murmur64(text) % buckets); });
        },
};

// Moves the letters from `first` on to those from `target` on.
OpDef case_op(std::string_view name, char first, char target) {
  const auto change = [=](std::string_view text, std::string& buffer) -> std::string_view {
    buffer = text;
    for (char& c : buffer) c = c >= first && c < first + 26 ? static_cast<char>(c - first + target) : c;
    return buffer;
  };
  return {.name = name, .infer = strings_to(DType::kString), .kernel = [=](KernelArgs& args) {
            map_strings(args, change);
          }};
}

const OpDef kLower = case_op("StringLower", 'A', 'a');
const OpDef kUpper = case_op("StringUpper", 'a', 'A');

const OpDef kLowerUtf8{
    .name = "StringLowerUtf8",
    .infer = strings_to(DType::kString),
    .kernel =
        [](KernelArgs& args) {
          map_strings(args, [](std::string_view text, std::string& buffer) -> std::string_view {
            lower_letters(text, buffer);
            return buffer;
          });
        },
};

const OpDef kStrip{
    .name = "StringStrip",
    .infer = strings_to(DType::kString),
    .kernel =
        [](KernelArgs& args) {
          map_strings(args, [](std::string_view text, std::string&) { return without_white_space(text); });
        },
};

}  // namespace

RaggedTensor string_split(const Tensor& strings, std::string_view delimiters, const StringSplitOptions& options) {
  return make_split(kStringSplit, strings, delimiters, options.skip_empty, -1);
}

RaggedTensor string_split_v2(const Tensor& strings, std::string_view separator, const StringSplitV2Options& options) {
  return make_split(kStringSplitV2, strings, separator, /*skip_empty=*/false, options.maxsplit);
}

Tensor string_join(const Tensors& parts, std::string_view separator) {
  if (parts.empty()) fail("string_join needs at least one tensor.");
  return make_op(kStringJoin, parts, {{"separator", std::string(separator)}});
}

Tensor join_rows(const RaggedTensor& rows, std::string_view separator) {
  return make_op(kJoinRows, {rows.values, rows.row_splits}, {{"separator", std::string(separator)}});
}

Tensor string_length(const Tensor& strings, StringUnit unit) {
  return make_op(kStringLength, {strings}, {{"utf8", unit == StringUnit::kUtf8Char}});
}

Tensor substr(const Tensor& strings, int64_t pos, int64_t len, StringUnit unit) {
  return make_op(kSubstr, {strings}, {{"pos", pos}, {"len", len}, {"utf8", unit == StringUnit::kUtf8Char}});
}

Tensor substr_each(const Tensor& strings, const Tensor& pos, const Tensor& len, StringUnit unit) {
  const Tensor start = as_indices(pos), count = as_indices(len);
  const Tensor all = zeros(shape(strings), DType::kInt64) + zeros_like(start) + zeros_like(count);
  return make_op(kSubstrEach, {broadcast_like(strings, all), all + start, all + count},
                 {{"utf8", unit == StringUnit::kUtf8Char}});
}

Tensor lower(const Tensor& strings, StringUnit unit) {
  return make_op(unit == StringUnit::kByte ? kLower : kLowerUtf8, {strings});
}
Tensor upper(const Tensor& strings) { return make_op(kUpper, {strings}); }
Tensor strip(const Tensor& strings) { return make_op(kStrip, {strings}); }

Tensor string_to_hash_bucket_fast(const Tensor& strings, int64_t num_buckets) {
  if (strings.dtype() != DType::kString || num_buckets < 1) {
    fail("string_to_hash_bucket_fast needs strings and at least one bucket, not {} and {}.", strings.dtype(),
         num_buckets);
  }
  return hash_bucket(strings, num_buckets);
}

Tensor string_to_hash_bucket(const Tensor& strings, int64_t num_buckets) {
  if (num_buckets < 1) fail("string_to_hash_bucket needs at least one bucket, not {}.", num_buckets);
  return make_op(kOldHashBucket, {strings}, {{"buckets", num_buckets}});
}

RaggedTensor cross_hashed(const std::vector<RaggedTensor>& keys, const CrossHashedOptions& options) {
  if (keys.empty() || options.num_buckets < 0) {
    fail("cross_hashed needs a key, and num_buckets of 0 or more, not {} and {}.", keys.size(), options.num_buckets);
  }
  std::vector<RaggedTensor> wide = keys;
  for (RaggedTensor& key : wide) key.values = as_indices(key.values);
  return cross(wide, options.num_buckets > 0 ? options.num_buckets : std::numeric_limits<int64_t>::max(),
               options.hash_key);
}

OpList strings_ops() {
  return {&kStringSplit, &kStringSplitV2, &kStringJoin, &kStringLength, &kSubstr,     &kLower,
          &kLowerUtf8,   &kUpper,         &kStrip,      &kJoinRows,     &kSubstrEach, &kOldHashBucket};
}

}  // namespace reckon
