#include <filesystem>
#include <thread>

#include "base/files.h"
#include "formats/tfrecord.h"
#include "saved_model/folder.h"
#include "support/errors.h"
#include "support/scratch.h"
#include "support/tensors.h"

namespace reckon {
namespace {

using testing::ElementsAre;
namespace fs = std::filesystem;

class Predicting : public testing::Test, public Scratch {
 protected:
  // `build` gives the inputs and the outputs.
  std::string save(const std::string& name, const std::function<std::pair<Nest, Nest>()>& build) {
    const Graph graph;
    const Graph::Scope building(graph);
    const auto [inputs, outputs] = build();
    Session session(graph, {.seed = 1});
    session.initialize_variables();
    simple_save(session, path(name), inputs, outputs);
    return path(name);
  }

  // scale[colour] * count, where the colours are in a file.
  std::string save_colours(const std::string& name) {
    return save(name, [&] {
      const Nest inputs = {{"colour", placeholder(DType::kString, {-1})}, {"count", placeholder(DType::kInt32, {-1})}};
      const StaticHashTable table(TextFileInitializer{.filename = write("colours.txt", "\xEF\xBB\xBFred\r\ngreen")}, 2);
      const Variable scale(constant<float>({10, 20, 0}), {.name = "scale"});
      const Tensor cost =
          add_n({scale.gather_rows(table.lookup(inputs.at("colour"))), cast(inputs.at("count"), DType::kFloat32)});
      return std::pair<Nest, Nest>(inputs, {{"cost", cost}});
    });
  }

  const Tensor colours = constant<std::string>({"green", "red", "blue"});
};

TEST_F(Predicting, AVocabularyFileTravelsAsAnAsset) {
  const std::string folder = save_colours("e");
  fs::remove(path("colours.txt"));
  EXPECT_EQ(read("e/assets/colours.txt"), "red\ngreen\n");
  EXPECT_THAT(floats(Predictor(folder)({{"colour", colours}, {"count", range(3)}}).at("cost")), ElementsAre(20, 11, 2));
}

TEST_F(Predicting, AWrongInputIsNamed) {
  const Predictor predictor(save_colours("e"));
  const auto with_count = [&](const Tensor& count) {
    return [=, this] { std::ignore = predictor({{"colour", colours}, {"count", count}}); };
  };
  EXPECT_NO_THROW(with_count(constant<double>({1, 2, 3}))());
  EXPECT_TRUE(throws(with_count(constant<double>({1, 2.5, 3})), {"\"count\" is int32", "2.5"}));
  EXPECT_TRUE(throws(with_count(constant<int64_t>({1, 2, int64_t{1} << 31})), {"\"count\"", "2147483648"}));
  EXPECT_TRUE(throws(with_count(colours), {"\"count\" must be int32 [?], not string [3]"}));
  EXPECT_TRUE(throws(with_count(1), {"\"count\"", "first axis is the batch"}));
  EXPECT_TRUE(throws(with_count(range(2)), {"\"colour\" has 3 rows, and \"count\" has 2"}));
  EXPECT_TRUE(throws([&] { std::ignore = predictor({{"color", colours}, {"count", 1}}); },
                     {"no input \"color\"", "\"colour\"?"}));
  EXPECT_TRUE(throws([&] { std::ignore = predictor({{"colour", colours}}); }, {"also needs the input \"count\""}));
  EXPECT_TRUE(
      throws([&] { std::ignore = predictor(colours, "predict"); }, {"no signature \"predict\"", "serving_default"}));
  EXPECT_NO_THROW(with_count(range(3))());
}

TEST_F(Predicting, ThreadsShareOneAndKeepTheirResults) {
  const Predictor predictor(save("e", [] {
    const Tensor x = placeholder(DType::kFloat32, {-1, 64});
    return std::pair<Nest, Nest>(x, layers::dense(layers::dense(x, 256, {.activation = relu}), 3));
  }));
  constexpr int kThreads = 6;
  std::vector<Tensor> inputs, expected;
  for (int i = 0; i < kThreads; ++i) {
    inputs.push_back(seeded({1 + 60 * i, 64}, i));
    expected.push_back(predictor(inputs[i]).at("output"));
  }
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int first = 0; first < kThreads; ++first) {
    threads.emplace_back([&, first] {
      for (int i = first; i < first + 50; ++i) {
        EXPECT_EQ(floats(predictor(inputs[i % kThreads]).at("output")), floats(expected[i % kThreads]));
      }
    });
  }
}

TEST_F(Predicting, BranchesAndLoopsComeBackWithTheirCaptures) {
  const Predictor predictor(save("e", [] {
    const Tensor n = placeholder(DType::kInt32, {});
    const Variable factor(3.0F);
    const auto step = [&](const Nest& v) {
      return Nest::tuple(
          {v.at(0) + 1,
           cond(less(v.at(0), 2), [&] { return v.at(1) * factor.read(); }, [&] { return v.at(1) + 0.5; })});
    };
    return std::pair<Nest, Nest>(
        n, while_loop([&](const Nest& v) { return less(v.at(0), n); }, step, Nest::tuple({0, 1.0F})));
  }));
  EXPECT_EQ(predictor(Tensor(0)).at("output_1").tensor().item<float>(), 1);
  EXPECT_EQ(predictor(Tensor(4)).at("output_1").tensor().item<float>(), 10);
}

TEST_F(Predicting, RaggedInputsAndEagerVariablesOfOneName) {
  const Variable a(2.0F), b(5.0F);
  const RaggedTensor tags{constant<float>({1, 2, 3}), constant<int64_t>({0, 1, 3})};
  const Predictor predictor(save("e", [&] {
    const Nest inputs = build_raw_serving_input_receiver_fn({{"tags", tags}})().receiver_tensors;
    const RaggedTensor given = inputs.at("tags").ragged();
    return std::pair<Nest, Nest>(inputs, RaggedTensor{given.values * a.read() + b.read(), given.row_splits});
  }));
  a.assign(0);
  const Nest result = predictor({{"tags", tags}});
  EXPECT_THAT(floats(result.at("output.values")), ElementsAre(7, 9, 11));
  EXPECT_THAT(ints(result.at("output.row_splits")), ElementsAre(0, 1, 3));
}

TEST_F(Predicting, EachCallDrawsNewRandomNumbers) {
  const Predictor predictor(save("e", [] {
    const Tensor x = placeholder(DType::kFloat32, {4});
    return std::pair<Nest, Nest>(x, x + random_normal({4}));
  }));
  EXPECT_NE(floats(predictor(zeros({4})).at("output")), floats(predictor(zeros({4})).at("output")));
}

TEST_F(Predicting, NoCutOrChangedByteGoesUnnoticed) {
  const std::string folder = save_colours("e");
  for (const char* name :
       {kOwnGraphFile, kTfGraphFile, "assets/colours.txt", "variables/variables.data-00000-of-00001"}) {
    const std::string file = join_path("e", name), whole = read(file);
    const auto is_refused = [&] { return throws<DataLoss>([&] { Predictor{folder}; }, {name}); };
    for (size_t at = 0; at < whole.size(); at += 1 + whole.size() / 60) {
      write(file, whole.substr(0, at));
      EXPECT_TRUE(is_refused()) << name << " cut at " << at;
      std::string changed = whole;
      changed[at] ^= 4;
      write(file, changed);
      EXPECT_TRUE(is_refused()) << name << " changed at " << at;
    }
    write(file, whole);
  }
  for (const char* name : {kTfGraphFile, "assets/colours.txt", "variables/variables.index"}) {
    fs::rename(join_path(folder, name), path("aside"));
    EXPECT_TRUE(throws<DataLoss>([&] { Predictor{folder}; }, {name})) << name;
    fs::rename(path("aside"), join_path(folder, name));
  }
  EXPECT_NO_THROW(Predictor{folder});
}

TEST_F(Predicting, AnAssetCannotLeadOutside) {
  const std::string folder = save_colours("e");
  fs::create_directory_symlink(folder, path("link"));
  EXPECT_NO_THROW(Predictor{path("link")});

  const std::string graph = read(join_path("e", kOwnGraphFile)), inside = "assets/colours.txt";
  write("c.txt", "red\ngreen\n");
  std::string changed = graph.substr(42, graph.size() - 46), records;
  changed.replace(changed.find(inside), inside.size(), "assets/../../c.txt");
  append_tfrecord(records, "reckon.graph 1");
  append_tfrecord(records, changed);
  write(join_path("e", kOwnGraphFile), records);
  EXPECT_TRUE(throws<DataLoss>([&] { Predictor{folder}; }, {"../c.txt", "outside the export"}));

  write(join_path("e", kOwnGraphFile), graph);
  fs::remove(path("e/assets/colours.txt"));
  fs::create_symlink(path("c.txt"), path("e/assets/colours.txt"));
  EXPECT_TRUE(throws<DataLoss>([&] { Predictor{folder}; }, {"assets/colours.txt", "outside the export"}));
}

TEST_F(Predicting, WhatIsNotOursIsExplained) {
  const std::string folder = save_colours("model/export/final/1");
  EXPECT_TRUE(throws<FailedPrecondition>([&] { save_colours("model"); }, {"exists already"}));
  EXPECT_TRUE(throws<NotFound>([&] { Predictor{path("model")}; }, {"Did you mean", "export/final"}));
  EXPECT_TRUE(throws<NotFound>([&] { Predictor{folder + "/saved_model.pb"}; }, {"is a file"}));
  EXPECT_TRUE(throws<NotFound>([&] { Predictor{path("nowhere")}; }, {"nowhere"}));

  std::string later;
  append_tfrecord(later, "reckon.graph 2");
  write_file(join_path(folder, kOwnGraphFile), later);
  EXPECT_TRUE(throws<Unimplemented>([&] { Predictor{folder}; }, {"version \"2\"", "Upgrade"}));
  fs::remove_all(join_path(folder, kExtraFolder));
  EXPECT_TRUE(throws<Unimplemented>([&] { Predictor{folder}; }, {"TensorFlow wrote it", "reckon export", "--job"}));
}

}  // namespace
}  // namespace reckon
