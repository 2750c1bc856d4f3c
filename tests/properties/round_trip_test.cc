// What each writer writes, its reader gives back.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "checkpoint/training_state.h"
#include "distribute/wire.h"
#include "formats/base64.h"
#include "formats/bundle.h"
#include "formats/checkpoint_list.h"
#include "formats/csv_writer.h"
#include "formats/json_string.h"
#include "formats/numbers.h"
#include "formats/table_reader.h"
#include "job/yaml/tree.h"
#include "properties/draws.h"
#include "reckon/formats/example.h"
#include "reckon/formats/tfrecord_reader.h"
#include "reckon/formats/tfrecord_writer.h"
#include "serve/json.h"
#include "support/scratch.h"

namespace reckon {
namespace {

using job::Yaml;
using Strings = std::vector<std::string>;

class RoundTrip : public testing::Test, public Scratch {};

// Equal for equal tensors, also with NaN.
Strings spell(const Value& value) {
  Strings parts{fmt::format("{} {}", value.dtype(), value.shape())};
  if (value.dtype() != DType::kString) {
    parts.emplace_back(reinterpret_cast<const char*>(value.bytes().data()), value.bytes().size());
  }
  for (int64_t i = 0; value.dtype() == DType::kString && i < value.size(); ++i) parts.emplace_back(value.string(i));
  return parts;
}

TEST_F(RoundTrip, Csv) {
  for_seeds(300, [&](Draws& draw) {
    std::vector<Strings> rows(1 + draw.below(20));
    std::string text = "first,second,third\n";
    const char* line_end = draw.pick(std::array{"\n", "\r\n"});
    for (Strings& row : rows) {
      // A cell that starts like a formula is changed on purpose, and so is the space around one.
      for (const char* end : {",", ",", line_end}) {
        append_csv_cell(text, row.emplace_back("x" + draw.text() + "y"));
        text += end;
      }
    }
    TableReader reader(write("table.csv", text), {.layout = {.delimiter = ','}, .wanted = {"first"}});
    for (const Strings& row : rows) {
      ASSERT_TRUE(reader.next());
      EXPECT_THAT(reader.cells(), testing::ElementsAreArray(row));
    }
    EXPECT_FALSE(reader.next());
  });
}

TEST_F(RoundTrip, Numbers) {
  for_seeds(5000, [](Draws& draw) {
    const float real = draw.real();
    const int64_t integer = draw.integer();
    EXPECT_EQ(parse_float(fmt::to_string(real)), real);
    EXPECT_EQ(parse_integer(fmt::to_string(integer)), integer);
  });
}

TEST_F(RoundTrip, TFRecords) {
  for_seeds(150, [&](Draws& draw) {
    const Strings records =
        draw.list(30, [&] { return draw.below(50) == 0 ? std::string(300'000, 'x') : draw.bytes(); });
    TFRecordWriter writer(path("records"),
                          {draw.pick(std::array{Compression::kNone, Compression::kGzip, Compression::kZlib})});
    for (const std::string& record : records) writer.write(record);
    writer.close();
    Strings found;
    for (TFRecordReader reader(path("records")); const auto record = reader.next();) found.emplace_back(*record);
    EXPECT_EQ(found, records);
  });
}

Example::Feature draw_feature(Draws& draw, size_t kind) {
  if (kind == 0) return draw.list(4, [&] { return draw.bytes(); });
  if (kind == 1) return draw.list(40, [&] { return draw.real(); });
  return draw.list(40, [&] { return draw.integer(); });
}

TEST_F(RoundTrip, Examples) {
  for_seeds(500, [](Draws& draw) {
    SequenceExample sequence;
    for (size_t count = draw.below(5); count > 0; --count) {
      const size_t kind = draw.below(3);
      const std::string key = draw.text();
      sequence.context.features[key] = draw_feature(draw, kind);
      sequence.feature_lists[key] = draw.list(3, [&] { return draw_feature(draw, kind); });
    }
    EXPECT_TRUE(Example::parse(sequence.context.serialize()) == sequence.context);
    EXPECT_TRUE(SequenceExample::parse(sequence.serialize()) == sequence);
  });
}

TEST_F(RoundTrip, Bundles) {
  for_seeds(60, [&](Draws& draw) {
    std::map<std::string, Value> tensors;
    for (const Value& tensor : draw.list(40, [&] { return draw.tensor(); })) tensors["scope/" + draw.bytes()] = tensor;
    write_bundle(path("bundle"), tensors);
    const BundleReader bundle(path("bundle"));
    ASSERT_EQ(bundle.entries().size(), tensors.size());
    for (const auto& [name, tensor] : tensors) EXPECT_EQ(spell(bundle.read(name)), spell(tensor));
  });
}

TEST_F(RoundTrip, TheFilesBesideABundle) {
  for_seeds(60, [&](Draws& draw) {
    const auto positions = [&] { return draw.list(3, [&] { return draw.list(6, [&] { return draw.integer(); }); }); };
    TrainingState state{draw.bits(), draw.below(2) == 0, positions(), draw.list(2, positions)};
    state.in_step = !state.other_shares.empty() && draw.below(2) == 0;
    write_training_state(path("c"), state);
    EXPECT_EQ(read_training_state(path("c")), state);

    const CheckpointList list{"m" + draw.text(), draw.list(5, [&] { return draw.text(); })};
    write_checkpoint_list(path(), list);
    EXPECT_THAT(*read_checkpoint_list(path()), testing::FieldsAre(list.latest, list.all, std::nullopt));
  });
}

Yaml draw_map(Draws& draw, int depth);

Yaml draw_node(Draws& draw, int depth) {
  switch (draw.below(depth > 0 ? 5 : 3)) {
    case 0:
      return Yaml::plain(std::to_string(draw.integer()));
    case 1:
      return Yaml::string(draw.text());
    case 2:
      return Yaml::string(draw.bytes());
    case 3:
      return {.kind = Yaml::Kind::kList, .items = draw.list(4, [&] { return draw_node(draw, depth - 1); })};
    default:
      return draw_map(draw, depth - 1);
  }
}

Yaml draw_map(Draws& draw, int depth) {
  Yaml map;
  for (size_t count = 1 + draw.below(4); count > 0; --count) {
    std::string key = draw.text();
    map.set(std::move(key), draw_node(draw, depth));
  }
  return map;
}

bool is_same(const Yaml& a, const Yaml& b) {
  return a.kind == b.kind && a.key == b.key && a.text == b.text && std::ranges::equal(a.items, b.items, is_same);
}

TEST_F(RoundTrip, JobFiles) {
  for_seeds(500, [](Draws& draw) {
    const Yaml document = draw_map(draw, 3);
    for (const std::string& text : {format_yaml(document), format_flow(document)}) {
      EXPECT_TRUE(is_same(job::parse_yaml(text, {"job.yaml", "."}), document)) << text;
    }
  });
}

TEST_F(RoundTrip, TheStringsOfARequest) {
  for_seeds(1000, [](Draws& draw) {
    const std::string bytes = draw.bytes(), text = draw.text() + std::string(1, static_cast<char>(draw.below(32)));
    std::string json = "{";
    append_json_string(json, text);
    append_base64(json += ": \"", bytes);
    const serve::JsonDocument document(json + "\"}");
    const serve::Json* member = document.root().find(text);
    ASSERT_NE(member, nullptr) << json;
    EXPECT_EQ(bytes_of_base64(member->text()), bytes);
  });
}

struct Message {
  std::vector<Value> tensors;
  std::optional<int64_t> number;
  Strings names;

  void fields(auto&& f) { f(tensors, number, names); }
};

TEST_F(RoundTrip, MessagesBetweenTasks) {
  for_seeds(500, [](Draws& draw) {
    const Message sent{draw.list(5, [&] { return draw.tensor(); }),
                       draw.below(2) == 0 ? std::nullopt : std::optional(draw.integer()),
                       draw.list(3, [&] { return draw.bytes(); })};
    const auto received = distribute::decode<Message>(distribute::encode(sent));
    EXPECT_TRUE(std::ranges::equal(received.tensors, sent.tensors, {}, spell, spell));
    EXPECT_EQ(received.number, sent.number);
    EXPECT_EQ(received.names, sent.names);
  });
}

}  // namespace
}  // namespace reckon
