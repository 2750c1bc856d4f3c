// What can be checked without TensorFlow. parity/ has it load and run the results.
#include "formats/saved_model.h"
#include "ops/ids.h"
#include "saved_model/catalog.h"
#include "saved_model/lowering/lower.h"
#include "saved_model/lowering/rule.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;

class Lowering : public GraphTest {
 protected:
  static LoweredModel lower_one(const NamedTensors& inputs, const NamedTensors& outputs) {
    return lower_to_tf({{"s", {kPredictMethod, inputs, outputs}}}, {}, {});
  }

  Scratch scratch;
};

int64_t occurrences(std::string_view text, std::string_view word) {
  int64_t count = 0;
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

TEST_F(Lowering, EachExportableOpHasARule) {
  for (const auto& [name, op] : exportable_ops()) EXPECT_NE(tf::find_rule(name), nullptr) << name;
}

TEST_F(Lowering, NamesAreKeptWhereTheyAreValidAndFree) {
  const Tensor x = placeholder(DType::kFloat32, {-1}, "save/Const"), y = placeholder(DType::kFloat32, {}, "a b");
  const NamedTensors outputs{{"kept", identity(x + y, "head/sum")}, {"odd", identity(x, "_x/")}, {"same", x}};
  const SignatureDef def = lower_one({{"x", x}, {"y", y}}, outputs).signatures.at("s");
  EXPECT_EQ(def.inputs.at("x").name, "save/Const:0");
  EXPECT_EQ(def.inputs.at("y").name, "a_b:0");
  EXPECT_EQ(def.outputs.at("kept").name, "head/sum:0");
  EXPECT_EQ(def.outputs.at("odd").name, "n_x_:0");
  EXPECT_NE(def.outputs.at("same").name, "save/Const:0");
}

TEST_F(Lowering, EqualVocabulariesAreOneTable) {
  const Tensor keys = placeholder(DType::kString, {-1});
  const auto ids = [&](const std::string& term) {
    return lookup_ids(keys, std::make_shared<Vocabulary>(std::vector{term}, "terms"), {});
  };
  const std::string bytes =
      lower_one({{"keys", keys}}, {{"ids", ids("walrus") + ids("otter") + ids("walrus")}}).saved_model;
  EXPECT_EQ(occurrences(bytes, "walrus"), 1);
  EXPECT_EQ(occurrences(bytes, "HashTableV2"), 2);
}

TEST_F(Lowering, AGraphPastTwoGibibytesIsRefused) {
  const Value block(DType::kFloat32, {1 << 24});
  Tensor sum = placeholder(DType::kFloat32, {});
  const NamedTensors inputs{{"x", sum}};
  for (int i = 0; i < 32; ++i) sum = sum + to_tensor(block);
  EXPECT_TRUE(throws<ResourceExhausted>([&] { lower_one(inputs, {{"sum", sum}}); }, {"2 GiB", "in variables"}));
}

TEST_F(Lowering, TheFileSaysWhatItOffers) {
  const Tensor x = placeholder(DType::kInt32, {-1, 3}, "x"), any = placeholder(DType::kString, Shape::unknown_rank());
  const std::string bytes = lower_one({{"x", x}, {"any", any}}, {{"total", reduce_sum(x)}}).saved_model;
  const auto graphs = tf::read_saved_model(scratch.write("saved_model.pb", bytes));
  ASSERT_EQ(graphs.size(), 1);
  EXPECT_THAT(graphs[0].tags, ElementsAre("serve"));
  EXPECT_EQ(graphs[0].producer, 1645);
  const tf::SignatureDef& def = graphs[0].signatures.at("s");
  EXPECT_EQ(def.method_name, kPredictMethod);
  EXPECT_EQ(def.inputs.at("x").name, "x:0");
  EXPECT_EQ(def.inputs.at("x").shape, (Shape{-1, 3}));
  EXPECT_FALSE(def.inputs.at("any").shape.has_rank());
  EXPECT_EQ(def.outputs.at("total").dtype, DType::kInt32);

  for (const size_t kept : {size_t{0}, bytes.size() / 2}) {
    const std::string path = scratch.write("cut.pb", bytes.substr(0, kept));
    EXPECT_TRUE(throws<DataLoss>([&] { tf::read_saved_model(path); }, {"cut.pb", "damaged"}));
  }
}

}  // namespace
}  // namespace reckon
