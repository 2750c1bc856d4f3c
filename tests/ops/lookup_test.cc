#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

TEST(Lookup, ReadsAFileFromWindows) {
  const Scratch folder;
  const StaticHashTable table({.filename = folder.write("items.txt", "\xEF\xBB\xBFtea\r\njam\r\n")}, -1);
  EXPECT_THAT(ints(table.lookup(constant<std::string>({"jam", "tea", "rum"}))), ElementsAre(1, 0, -1));
}

TEST(Lookup, OneTableServesAnyGraphAndADataset) {
  const auto make = [] {
    const Graph first;
    const Graph::Scope building(first);
    return StaticVocabularyTable({constant<std::string>({"tea", "jam"}), constant<int64_t>({1, 0})}, 1);
  };
  const StaticVocabularyTable table = make();
  const Tensor words = constant<std::string>({"jam", "rum", "tea"});
  for (const Nest& batch : Dataset::from_tensor_slices(words)
                               .map([&](const Nest& word) -> Nest { return table.lookup(word.tensor()); })
                               .batch(3)) {
    EXPECT_THAT(ints(batch), ElementsAre(0, 2, 1));
  }
  const Graph second;
  const Graph::Scope building(second);
  EXPECT_THAT(ints(Session(second).run(table.lookup(words))), ElementsAre(0, 2, 1));
}

TEST(Lookup, ABadFileIsNamedWithItsLine) {
  const Scratch folder;
  const auto read = [&](std::string_view text, TextFileInitializer file = {}) {
    file.filename = folder.write("items.txt", text);
    const StaticHashTable table(file, 0);
  };
  EXPECT_TRUE(throws([&] { read("a\n\nb\n"); }, {"items.txt, line 2", "empty"}));
  EXPECT_TRUE(throws([&] { read("a\nb\na\n"); }, {"items.txt", "\"a\" in lines 1 and 3"}));
  EXPECT_TRUE(throws([&] { read(""); }, {"items.txt is empty"}));
  EXPECT_TRUE(throws([&] { read("\xFF\xFEx"); }, {"items.txt", "UTF-16"}));
  EXPECT_TRUE(throws([&] { read("a\n", {.vocab_size = 2}); }, {"1 lines", "vocab_size is 2"}));
  EXPECT_TRUE(throws([&] { read("a\t1\nb 2\n", {.key_index = 0, .value_index = 1}); }, {"line 2", "no column 1"}));
  EXPECT_TRUE(throws([&] { read("a\tone\n", {.key_index = 0, .value_index = 1}); }, {"items.txt", "\"one\""}));
  EXPECT_TRUE(throws([&] { read("a\n", {.value_dtype = DType::kFloat32}); }, {"value_dtype must be int64"}));
  EXPECT_TRUE(throws<NotFound>([&] { StaticHashTable({.filename = folder.path("none")}, 0); }, {"none"}));
}

TEST(Lookup, TypesAndShapesAreChecked) {
  const Tensor keys = constant<std::string>({"a"}), ids = constant<int64_t>({0});
  EXPECT_TRUE(throws([&] { StaticHashTable({keys, constant<int64_t>({0, 1})}, 0); }, {"[1] and [2]"}));
  EXPECT_TRUE(throws([&] { StaticHashTable({keys, ids}, "none"); }, {"default_value", "string"}));
  EXPECT_TRUE(throws([&] { (void)StaticHashTable({keys, ids}, 0).lookup(ids); }, {"strings, not int64"}));
  EXPECT_TRUE(throws([&] { StaticVocabularyTable({keys, ids}, 0); }, {"num_oov_buckets", "not 0"}));
}

}  // namespace
}  // namespace reckon
