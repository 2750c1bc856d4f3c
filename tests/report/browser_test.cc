// Opens reports in headless Chromium, and looks at the DOM that it builds.

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "cli/workspace.h"

namespace reckon {
namespace {

using testing::HasSubstr;
using testing::Not;

// Each is the name of a field, one of its values, and a class.
const std::vector<std::string> kMarkup = {"<script>document.title='run'</script>", "</style>",
                                          "\"><img src=x onerror=alert(1)>", "</title></svg></pre><!--&lt;"};

std::string doubled(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

// As a browser writes out a text node. It does not do this to an element, a comment, or what is in a script or style.
std::string as_text_node(std::string_view text) {
  std::string node;
  for (const char c : text) node += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return node;
}

std::set<std::string> found_after(const std::string& dom, const std::string& start, const char* ends) {
  std::set<std::string> words;
  for (size_t at = dom.find(start); at != std::string::npos; at = dom.find(start, at)) {
    at += start.size();
    words.insert(dom.substr(at, dom.find_first_of(ends, at) - at));
  }
  return words;
}

class Browser : public Workspace {
 protected:
  void SetUp() override {
    if (shell("command -v chromium").code != 0) {
      ASSERT_EQ(std::getenv("RECKON_REQUIRE_CHROMIUM"), nullptr) << "chromium is required, and is not on the PATH.";
      GTEST_SKIP() << "chromium is not on the PATH. On Debian: apt-get install chromium";
    }
    std::string table;
    for (const std::string& name : kMarkup) table += doubled(name, '"') + ",";
    table += "<b>number\n";
    for (size_t row = 0; row < 200; ++row) {
      for (const size_t value : {row % 4, row / 4 % 4, row % 2, row % 4}) table += doubled(kMarkup[value], '"') + ",";
      table += fmt::format("{}\n", row % 4 + row % 3);
    }
    write("<i>.csv", table);
  }

  // The DOM of the report on a model of the first two fields.
  std::string open(std::string_view label, std::string_view type, size_t classes) {
    std::vector<std::string> words;
    words.reserve(kMarkup.size());
    for (const std::string& text : kMarkup) words.push_back(doubled(text, '\''));
    write("job.yaml",
          fmt::format(R"(data: {{train: <i>.csv, eval: <i>.csv, label: {}}}
columns:
  {}: {{type: vocabulary_list, vocabulary_list: [{}]}}
  {}: {{type: hash_bucket, hash_bucket_size: 2}}
model: {{type: {}, feature_columns: [{}, {}], {}}}
train: {{batch_size: 20, epochs: 3}}
)",
                      doubled(label, '\''), words[0], fmt::join(words, ", "), words[1], type, words[0], words[1],
                      classes == 0
                          ? ""
                          : fmt::format("label_vocabulary: [{}]",
                                        fmt::join(words.begin(), words.begin() + static_cast<int>(classes), ", "))));
    // No name resolves, so the browser reaches nothing but this file. It will not run as root with its sandbox.
    return ok(R"(reckon train job.yaml --model-dir '<u>' >&2; reckon report '<u>' --output report.html >&2
HOME=$PWD LD_LIBRARY_PATH= timeout 60 chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
  --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' --no-proxy-server \
  --user-data-dir="$PWD/browser" --dump-dom "file://$PWD/report.html")")
        .out;
  }

  static void expect_page(const std::string& dom, std::set<std::string> charts) {
    const std::set<std::string> ours = {
        "!DOCTYPE", "a",          "b",      "bdi",    "body", "circle", "code",  "dd", "div",  "dl",
        "dt",       "figcaption", "figure", "footer", "g",    "h1",     "h2",    "h3", "head", "header",
        "html",     "i",          "li",     "main",   "mark", "meta",   "nav",   "p",  "path", "pre",
        "section",  "small",      "span",   "style",  "svg",  "table",  "tbody", "td", "text", "th",
        "thead",    "title",      "tr",     "u",      "ul",   ""};
    EXPECT_THAT(found_after(dom, "<", " />"), testing::IsSubsetOf(ours));
    EXPECT_THAT(found_after(dom, "<section id=\"", "\""),
                testing::UnorderedElementsAre("summary", "predictions", "influence", "training", "columns", "job"));
    charts.insert({"importance", "weights", "loss", "evaluations", "fields", "collisions", "job"});
    EXPECT_EQ(found_after(dom, "<figure data-chart=\"", "\""), charts);
    for (const std::string& text :
         {kMarkup[0], kMarkup[1], kMarkup[2], kMarkup[3], {"<b>number"}, {"<i>.csv"}, {"<u>"}}) {
      EXPECT_THAT(dom, HasSubstr("<bdi>" + as_text_node(text) + "</bdi>"));
    }
    EXPECT_THAT(dom, HasSubstr("<title>Predicting "));
    EXPECT_THAT(dom, HasSubstr(R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none';)"));
    EXPECT_THAT(dom, Not(testing::ContainsRegex("<[^>]* (on[a-z]+|src)=|href=\"[^#]")));
  }
};

TEST_F(Browser, ATwoClassReportKeepsMarkupAsText) {
  expect_page(open(kMarkup[2], "linear_classifier", 2), {"roc", "precision-recall", "calibration", "confusion"});
}

TEST_F(Browser, AMultiClassReportKeepsMarkupAsText) {
  expect_page(open(kMarkup[3], "linear_classifier", 4), {"roc", "classes", "calibration", "confusion"});
}

TEST_F(Browser, ARegressionReportKeepsMarkupAsText) {
  expect_page(open("<b>number", "linear_regressor", 0), {"predicted-actual", "residuals", "residual-sizes"});
}

}  // namespace
}  // namespace reckon
