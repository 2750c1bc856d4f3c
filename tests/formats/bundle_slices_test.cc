// Partitioned tensors, and indexes whose checksums are right and whose contents are not.
#include <numeric>
#include <tuple>

#include "formats/bundle.h"
#include "formats/coding.h"
#include "formats/sorted_table.h"
#include "support/errors.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using namespace std::string_literals;

Value counting(const Shape& shape) {
  std::vector<float> numbers(shape.num_elements());
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  return Value::of<float>(numbers, shape);
}

// A field of a protocol buffer.
std::string field(int number, uint64_t value) {
  std::string bytes(1, static_cast<char>(number << 3));
  append_varint(bytes, value);
  return bytes;
}
std::string field(int number, const std::string& message) {
  std::string bytes(1, static_cast<char>((number << 3) | 2));
  append_varint(bytes, message.size());
  return bytes + message;
}

// The start of the entry of a vector of floats.
std::string vector_of(int64_t size) { return field(1, 1) + field(2, field(2, field(1, size))); }
std::string slice_field(int64_t start, int64_t length) {
  return field(7, field(1, field(1, start) + field(2, length)));
}

class SlicesTest : public testing::Test {
 protected:
  void write(const Value& whole, const std::vector<TensorSlice>& slices) {
    Partitions partitions;
    for (const TensorSlice& slice : slices) partitions["w"].push_back({"w", slice});
    write_bundle(prefix, {{"w", whole}}, partitions);
  }

  // Entries that are put into the index replace those that are there.
  void edit_index(SortedTable entries) const {
    read_sorted_table(scratch.read("m.index"), "", "",
                      [&](const TableRow& row) { entries.emplace(row.key, row.value); });
    scratch.write("m.index", encode_sorted_table(entries));
  }

  [[nodiscard]] Value read(const std::string& name = "w") const { return BundleReader(prefix).read(name); }

  template <class E = DataLoss>
  [[nodiscard]] testing::AssertionResult is_refused(std::initializer_list<std::string_view> parts) const {
    return throws<E>([&] { std::ignore = read(); }, parts);
  }

  Scratch scratch;
  std::string prefix = scratch.path("m");
};

TEST(SliceKey, IsTensorFlows) {
  EXPECT_EQ(slice_key("p", {{0, 100}, {}}), "\0p\0\1\1\2\x80\xc0\x64\x80\x7f"s);
  EXPECT_EQ(slice_key("\xff", {{63, 64}, {8191, 8192}}), "\0\xff\0\0\1\1\2\xbf\xc0\x40\xdf\xff\xe0\x20\0"s);
}

TEST_F(SlicesTest, ArePutTogetherAlongAnyAxes) {
  const Value cube = counting({3, 4, 2});
  for (const std::vector<TensorSlice>& slices : std::vector<std::vector<TensorSlice>>{
           {{{2, 1}, {}, {}}, {{0, 2}, {}, {}}},
           {{{}, {}, {0, 1}}, {{}, {0, 4}, {1, 1}}},
           {{{0, 1}, {}, {}}, {{1, 2}, {0, 3}, {}}, {{1, 2}, {3, 1}, {}}, {{3, 0}, {}, {}}}}) {
    write(cube, slices);
    EXPECT_TRUE(read() == cube) << format_slice(slices[0]);
  }
  const Value words = Value::of<std::string>(std::vector{"a"s, "bc"s, ""s, "d"s}, {2, 2});
  write(words, {{{}, {1, 1}}, {{}, {0, 1}}});
  EXPECT_TRUE(read() == words);
}

TEST_F(SlicesTest, ASlotComesWholeByTheNameOfAnyPart) {
  const Value weights = counting({3}), slot = Value::of<float>({7, 8, 9});
  const TensorSlice first = {{0, 2}}, second = {{2, 1}};
  write_bundle(prefix, {{"w", weights}, {"z", slot}, {"other", weights}},
               {{"w", {{"w", first}, {"w", second}}},
                {"z", {{"w/part_0/Ftrl", first}, {"w/part_1/Ftrl", second}}},
                {"other", {{"w/part_0/Ftrl_1", first}, {"w/part_1/Ftrl_1", second}}}});
  EXPECT_TRUE(read("w/part_0/Ftrl") == slot);
  EXPECT_TRUE(read("w/part_1/Ftrl") == slot);
  EXPECT_TRUE(read("w/part_1/Ftrl_1") == weights);
}

TEST_F(SlicesTest, MustHoldEachElementOnce) {
  write(counting({4}), {{{0, 3}}, {{2, 1}}});
  EXPECT_TRUE(is_refused({"m.index is damaged at byte ", "\"w\"", "overlap: [0:3] and [2:3]"}));
  write(counting({4}), {{{0, 1}}, {{2, 2}}});
  EXPECT_TRUE(is_refused({"m.index is damaged at byte ", "\"w\"", "leave a gap"}));
  edit_index({{"w", vector_of(4) + slice_field(0, 1) + slice_field(1, 3)}});
  EXPECT_TRUE(is_refused({"slice [1:4] has no entry"}));
  edit_index({{"w", vector_of(3) + slice_field(0, 1) + slice_field(2, 2)}});
  EXPECT_TRUE(is_refused({"slice [2:4] has no entry that fits"}));
}

TEST_F(SlicesTest, SizesThatLieAreRefusedBeforeAnythingIsAllocated) {
  constexpr int64_t kHuge = int64_t{1} << 50;
  write(counting({2}), {{{0, 1}}, {{1, 1}}});
  edit_index({{"w", vector_of(kHuge) + field(5, 8)}});
  EXPECT_TRUE(is_refused({"m.index is damaged at byte ", "\"w\"", "cannot be 8 bytes"}));
  edit_index({{"w", vector_of(kHuge) + field(5, 4 * kHuge)}});
  EXPECT_TRUE(is_refused({"m.data-00000-of-00001 is cut short: it ends at byte 8", "\"w\""}));
  edit_index({{"w", vector_of(kHuge) + slice_field(0, 1) + slice_field(1, kHuge - 1)},
              {slice_key("w", {{1, kHuge - 1}}), vector_of(kHuge - 1) + field(4, 4) + field(5, 4 * (kHuge - 1))}});
  EXPECT_TRUE(is_refused({"is cut short", "from byte 4"}));
  edit_index({{"w", vector_of(2) + slice_field(0, 1) + slice_field(1, 1)},
              {slice_key("w", {{1, 1}}), vector_of(1) + field(5, 4)}});
  EXPECT_TRUE(is_refused({"share their bytes"}));
  edit_index({{"w", vector_of(-1)}});
  EXPECT_TRUE(is_refused({"m.index is damaged at byte ", "\"w\"", "makes no sense"}));
}

TEST_F(SlicesTest, AMissingShardIsNamed) {
  write(counting({2}), {{{0, 1}}, {{1, 1}}});
  edit_index({{"", field(1, 2)}});
  EXPECT_TRUE(is_refused<NotFound>({"m.data-00000-of-00002 is missing", "\"w\""}));
}

// One block of rows, with the table's other parts around it.
std::string table_around(const std::string& block, char compression) {
  std::string file;
  const auto add_block = [&](const std::string& bytes, char type) {
    std::string handle;
    append_varint(handle, file.size());
    append_varint(handle, bytes.size());
    file += bytes + type;
    append_fixed(file, Checksum().add(bytes + type).masked());
    return handle;
  };
  const std::string handle = add_block(block, compression);
  std::string footer = "\0\0"s + add_block("\0\1"s + static_cast<char>(handle.size()) + "z" + handle + "\0\0\0\0"s, 0);
  footer.resize(40);
  return file + footer + std::string(kSortedTableMagic);
}

SortedTable rows_of(const std::string& file) {
  SortedTable rows;
  read_sorted_table(file, "t", "", [&](const TableRow& row) { rows.emplace(row.key, row.value); });
  return rows;
}

TEST(SortedTable, ReadsBlocksThatSnappyCompressed) {
  // Six bytes as they are; seven, and then two, copied from two back; four as they are.
  const std::string compressed = "\x14\0\1\x0bkab\x0d\2\6\2\0\x0c\0\0\0\0"s;
  EXPECT_EQ(rows_of(table_around("\x13" + compressed, 1)), (SortedTable{{"k", "abababababa"}}));
  for (const std::string& block : {"\xff\xff\xff\xff\x0f" + compressed, "\4\1\1"s, "\4\x0c"s}) {
    EXPECT_TRUE(throws<DataLoss>([&] { rows_of(table_around(block, 1)); }, {"t is damaged at byte 0", "Snappy"}));
  }
}

TEST(SortedTable, RefusesRowsThatLie) {
  const auto refuses = [](const std::string& rows, std::string_view fault) {
    return throws<DataLoss>([&] { rows_of(table_around(rows + "\0\0\0\0"s, 0)); }, {fault});
  };
  EXPECT_TRUE(refuses("\0\1\0a\0\1\x7f"s + "b", "at byte 4: the entry there is larger than its block"));
  EXPECT_TRUE(refuses("\0\1\0b\0\1\0a"s, "at byte 4: the entry there is out of order"));
  std::string growing;
  for (uint64_t shared = 0; shared < 2000; ++shared) {
    append_varint(growing, shared);
    growing += "\1\0a"s;
  }
  EXPECT_TRUE(refuses(growing, "far larger than their block"));
}

}  // namespace
}  // namespace reckon
