#include "serve/json.h"

#include "base/random.h"
#include "formats/base64.h"
#include "serve/scalars.h"
#include "support/errors.h"

namespace reckon::serve {
namespace {

TEST(RequestJson, ReadsNestedValuesAndEscapes) {
  const JsonDocument document(
      "\xEF\xBB\xBF"
      R"( {"a": [1, [2.5e1, {}], []], "b\n": "\u00e9\u20AC\ud83d\ude00\u0000\/\"!"} )");
  std::vector<std::string> items;
  for (const Json& item : document.root().find("a")->items()) items.push_back(item.describe());
  EXPECT_THAT(items, testing::ElementsAre("1", "a list of 2", "a list of 0"));
  EXPECT_EQ(document.root().find("b\n")->text(), std::string("é€😀") + '\0' + "/\"!");
  EXPECT_EQ(document.root().find("c"), nullptr);
}

TEST(RequestJson, RefusesWhatIsNotJsonWithTheOffset) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {" ", "The document is empty"},
           {"[1,]", "Expected a value at offset: 3, before \"]\""},
           {"[01]", "Expected a comma or ] at offset: 2"},
           {"[1.]", "Expected a digit"},
           {"{'a': 1}", "Expected a name in double quotes"},
           {R"({"a" 1})", "Expected a colon"},
           {R"(["a)", "A string is not closed at offset: 3, where the body ends"},
           {R"(["\)", "no such escape"},
           {R"(["\u12"])", "four hex digits"},
           {R"(["\ud800x"])", "surrogate"},
           {"[\"\t\"]", "control character"},
           {std::string("{}\0", 3), "Something follows"},
           {std::string(1'000'000, '['), "deeper than the limit of 32 levels at offset: 32"}}) {
    EXPECT_TRUE(throws([&] { JsonDocument{text}; }, {"JSON Parse error", message}));
  }
}

TEST(RequestJson, NoPrefixOfADocumentIsOne) {
  const std::string text = R"({"a": [true, null, -Infinity, -1.5e+3, "\ud83d\ude00\n"], "b": {"b64": "AA=="}})";
  for (size_t size = 0; size < text.size(); ++size) {
    EXPECT_TRUE(throws([&] { JsonDocument{text.substr(0, size)}; }, {"JSON Parse error"})) << size;
  }
}

TEST(RequestJson, ANumberIsTakenOnlyIfItFits) {
  EXPECT_EQ(scalar_of<int64_t>(JsonDocument("-9223372036854775808").root()), INT64_MIN);
  EXPECT_EQ(scalar_of<int32_t>(JsonDocument("7.0").root()), 7);
  EXPECT_EQ(scalar_of<float>(JsonDocument("1e-60").root()), 0);
  EXPECT_EQ(scalar_of<double>(JsonDocument("1e39").root()), 1e39);
  EXPECT_FALSE(scalar_of<int64_t>(JsonDocument("9223372036854775808").root()));
  EXPECT_FALSE(scalar_of<int32_t>(JsonDocument("7.5").root()));
  EXPECT_FALSE(scalar_of<uint8_t>(JsonDocument("256").root()));
  EXPECT_FALSE(scalar_of<float>(JsonDocument("1e39").root()));
  EXPECT_FALSE(scalar_of<float>(JsonDocument("true").root()));
}

TEST(Base64, CarriesAnyBytes) {
  std::string bytes, known;
  for (int size = 0; size < 40; bytes += static_cast<char>(RandomStream(1).below(size++, 256))) {
    std::string text;
    append_base64(text, bytes);
    EXPECT_EQ(text.size() % 4, 0);
    EXPECT_EQ(bytes_of_base64(text), bytes);
  }
  append_base64(known, "\xFB\xFF");
  EXPECT_EQ(known, "+/8=");
  EXPECT_EQ(bytes_of_base64("-_\n8"), "\xFB\xFF");
  for (const char* bad : {"A", "A=AA", "AA A"}) EXPECT_FALSE(bytes_of_base64(bad)) << bad;
}

}  // namespace
}  // namespace reckon::serve
