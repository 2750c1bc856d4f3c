#include <fstream>

#include "harness.h"
#include "reckon/ops/lookup.h"
#include "reckon/ops/strings.h"

namespace reckon::parity {
namespace {

std::string file_of(const std::string& text) {
  std::ofstream("table.txt") << text;
  return "table.txt";
}

const Family kFamily("lookup", [] {
  const Tensor keys = texts({"tea", "rum", "", "jam", "green tea", "Tea"}, {2, 3});
  return Cases{
      {"strings_to_floats",
       {keys},
       [](In x) {
         return StaticHashTable({texts({"tea", "", "jam", "tea"}), reals({1.5, 2, 3, 1.5})}, -1).lookup(x[0]);
       }},
      {"integers_to_strings",
       {longs({7, -2, 0})},
       [](In x) {
         const StaticHashTable table({longs({-2, 7}), texts({"a", "b"})}, "?");
         return tuple_of({table.lookup(x[0]), table.size()});
       }},
      {"ragged",
       {texts({"tea jam", "", "rum"})},
       [](In x) { return StaticHashTable({texts({"jam", "tea"}), ints({5, 6})}, 0).lookup(string_split(x[0])); }},
      {"file_of_lines",
       {keys},
       [](In x) {
         const StaticHashTable table({.filename = file_of("jam\ntea\ngreen tea")}, -1);
         return tuple_of({table.lookup(x[0]), table.size()});
       }},
      {"file_cut_and_offset",
       {keys},
       [](In x) {
         return StaticHashTable(
                    {.filename = file_of("jam\r\ntea\r\ngreen tea\r\n"), .vocab_size = 2, .value_index_offset = 10}, -1)
             .lookup(x[0]);
       }},
      {"file_of_columns",
       {keys},
       [](In x) {
         return StaticHashTable({file_of("1.5,jam\n-2,tea\n"), DType::kString, 1, DType::kFloat32, 0, {}, ","}, 0)
             .lookup(x[0]);
       }},
      {"file_inverted",
       {longs({1, 5, 0})},
       [](In x) {
         return StaticHashTable({file_of("a\tb\nc\n"), DType::kInt64, TextFileIndex::kLineNumber, DType::kString,
                                 TextFileIndex::kWholeLine},
                                "?")
             .lookup(x[0]);
       }},
      {"vocabulary",
       {keys},
       [](In x) {
         const StaticVocabularyTable table({texts({"jam", "tea"}), longs({1, 0})}, 50);
         return tuple_of({table.lookup(x[0]), table.size()});
       }},
      {"vocabulary_of_integers",
       {longs({4, -9, 100})},
       [](In x) { return StaticVocabularyTable({longs({100}), longs({0})}, 50).lookup(x[0]); }},
  };
});

}  // namespace
}  // namespace reckon::parity
