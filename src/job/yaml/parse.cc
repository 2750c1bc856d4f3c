#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <sstream>

#include "base/files.h"
#include "base/messages.h"
#include "base/open_files.h"
#include "formats/encodings.h"
#include "formats/utf8.h"
#include "job/yaml/tree.h"

namespace reckon::job {
namespace {

constexpr size_t kMostBytes = 16 << 20;
constexpr size_t kMostDepth = 32;
constexpr size_t kMostAliasBytes = 64 << 20;

// yaml-cpp's own tree forgets how a null was spelled, lets keys repeat, and shares aliases, cycles included.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, const Source& source) : text_(text), source_(std::make_shared<Source>(source)) {}

  Yaml take_root() { return root_ ? std::move(*root_) : start(Yaml::Kind::kNull, {}); }
  [[nodiscard]] std::string place(const YAML::Mark& mark) const { return start(Yaml::Kind::kNull, mark).place(); }

  // A bracket that is never closed is noticed far below the line that needs mending.
  [[nodiscard]] std::string innermost_place() const { return open_.back().node.place(); }
  [[nodiscard]] bool is_inside_collection() const { return !open_.empty(); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Yaml node = start(Yaml::Kind::kNull, mark);
    const std::string_view rest = text_.substr(std::min<size_t>(mark.pos, text_.size()));
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n,:]}"));
    if (word == "~" || word == "null" || word == "Null" || word == "NULL") node.text = word;
    add(std::move(node), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org,2002:")) {
      fail("{}: the tag {} has no meaning here. Put text that starts with ! in quotes.", place(mark), quote(tag));
    }
    Yaml node = start(Yaml::Kind::kScalar, mark);
    node.text = value;
    node.quoted = tag == "!" || tag.ends_with(":str");
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto anchored = anchors_.find(anchor);
    if (anchored == anchors_.end()) fail("{}: this alias is inside its own anchor. Write the value out.", place(mark));
    charge(anchored->second, open_.size(), mark);
    add(anchored->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Yaml::Kind::kList, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Yaml::Kind::kMap, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    Yaml node;
    YAML::anchor_t anchor;
    std::optional<Yaml> key;  ///< Waits for its value.
    std::set<std::string> keys;
    std::vector<Yaml> merged;
  };

  [[nodiscard]] Yaml start(Yaml::Kind kind, const YAML::Mark& mark) const {
    return {.kind = kind, .source = source_, .line = mark.line + 1};
  }

  void check_depth(size_t depth, const YAML::Mark& mark) const {
    if (depth > kMostDepth) {
      fail("{}: this is nested over {} levels deep. Check the brackets.", place(mark), kMostDepth);
    }
  }

  void charge(const Yaml& copied, size_t depth, const YAML::Mark& mark) {
    check_depth(depth, mark);
    alias_bytes_ += sizeof(Yaml) + copied.key.size() + copied.text.size();
    if (alias_bytes_ > kMostAliasBytes) {
      fail("{}: the aliases expand to over {}. Use fewer.", place(mark), format_bytes(kMostAliasBytes));
    }
    for (const Yaml& item : copied.items) charge(item, depth + 1, mark);
  }

  void open(Yaml::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    check_depth(open_.size(), mark);
    open_.push_back({.node = start(kind, mark), .anchor = anchor});
  }

  void close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    for (Yaml& map : done.merged) {
      if (map.kind != Yaml::Kind::kMap) fail("{}: << takes a map, or a list of maps.", map.place());
      for (Yaml& entry : map.items) {
        if (done.keys.insert(entry.key).second) done.node.items.push_back(std::move(entry));
      }
    }
    add(std::move(done.node), done.anchor);
  }

  void add(Yaml node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (!root_) {
        root_ = std::move(node);
      } else if (node.kind != Yaml::Kind::kNull) {
        fail("{}: a second YAML document starts here. Check the indentation, or remove the --- above.", node.place());
      }
    } else if (Collection& parent = open_.back(); parent.node.kind == Yaml::Kind::kList) {
      parent.node.items.push_back(std::move(node));
    } else if (parent.key) {
      add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    } else {
      if (node.is_collection()) fail("{}: a key must be text. Put it in quotes.", node.place());
      parent.key = std::move(node);
    }
  }

  static void add_entry(Collection& map, const Yaml& key, Yaml value) {
    if (key.text == "<<" && !key.quoted) {
      if (value.kind != Yaml::Kind::kList) return map.merged.push_back(std::move(value));
      std::ranges::move(value.items, std::back_inserter(map.merged));
      return;
    }
    if (!map.keys.insert(key.text).second) {
      fail("{}: the key {} is already set at {}. Remove one of the two.", key.place(), quote(key.text),
           map.node.find(key.text)->place());
    }
    value.key = key.text;
    value.line = key.line;
    map.node.items.push_back(std::move(value));
  }

  std::string_view text_;
  std::shared_ptr<const Source> source_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Yaml> anchors_;
  size_t alias_bytes_ = 0;
  std::optional<Yaml> root_;
};

// What pasting leaves behind is hard to see, and the parser's words for it do not help.
std::string_view find_paste_damage(std::string_view line) {
  const size_t indent = line.find_first_not_of(" \t\r");
  if (indent == std::string_view::npos || line[indent] == '#') return "";
  if (line.find('\t') < indent) return "is indented with a tab, which YAML forbids. Use spaces";
  if (line.starts_with("```")) return "is a Markdown fence, not YAML. Remove it";
  const size_t space = line.find(kNoBreakSpace);
  return space < line.find_first_of("\"'#") ? "has a no-break space, which YAML takes for text. Use a plain space" : "";
}

void refuse_paste_damage(std::string_view text, int last_line, const TreeBuilder& builder) {
  YAML::Mark mark;
  for (const auto line : std::views::split(text, '\n') | std::views::take(last_line + 1)) {
    const std::string_view damage = find_paste_damage({line.begin(), line.end()});
    if (!damage.empty()) fail("{}: this line {}.", builder.place(mark), damage);
    ++mark.line;
  }
}

// yaml-cpp holds every token within a bracket, at a hundred times their size, before it tells of the first. So where
// the brackets run deep, it is first given the text up to there, and says whether they count or are in quotes.
void refuse_deep_brackets(std::string_view text, const Source& source) {
  for (size_t at = 0, depth = 0, doubtful = 1024; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if ((text[at] == ']' || text[at] == '}') && depth > 0) --depth;
    if (depth < doubtful) continue;
    doubtful *= 2;
    std::istringstream start{std::string(text.substr(0, at))};
    TreeBuilder builder(text, source);
    try {
      YAML::Parser(start).HandleNextDocument(builder);
    } catch (const YAML::Exception&) {  // NOLINT(bugprone-empty-catch): the text is cut off.
    }
  }
}

std::string transcoded(std::string_view bytes, const std::string& encoding, const std::string& path) {
  std::string text;
  if (Transcoder(encoding).convert(bytes, text) < bytes.size()) {
    fail("{} starts as {}, but cannot be read so. Save it as UTF-8.", path, encoding);
  }
  return text;
}

// A file with a version is one of ours, and holds categories as the bytes that they were.
bool means_its_bytes(const Yaml& document) {
  const Yaml* data = document.find("data");
  const Yaml* encoding = data == nullptr ? nullptr : data->find("encoding");
  return document.find("version") != nullptr || (encoding != nullptr && means_utf8(encoding->text));
}

void read_as_windows_1252(Yaml& node) {
  for (std::string* text : {&node.key, &node.text}) {
    if (!is_utf8(*text)) *text = from_windows_1252(*text);
  }
  for (Yaml& item : node.items) read_as_windows_1252(item);
}

}  // namespace

Yaml parse_yaml(std::string_view text, const Source& source) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  refuse_deep_brackets(text, source);
  TreeBuilder builder(text, source);
  std::istringstream stream{std::string(text)};
  try {
    YAML::Parser parser(stream);
    // The parser finds empty documents for ever after a stray comma.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 2) fail("{}: there is a stray comma or ---. Remove it, or put it in quotes.", source.name);
    }
  } catch (const YAML::Exception& error) {
    refuse_paste_damage(text, error.mark.line, builder);
    if (error.msg.ends_with("flow not found") && builder.is_inside_collection()) {
      fail("{}: this bracket is not closed. Check the brackets, commas and quotes from here on.",
           builder.innermost_place());
    }
    fail("{}: this is not valid YAML: {}. Check the indentation and brackets, and put text with ? : * & % @ in quotes.",
         builder.place(error.mark), quote(error.msg));
  } catch (const std::bad_alloc&) {
    fail<ResourceExhausted>("{} has too many values for the memory. Move long lists to a vocabulary_file.",
                            source.name);
  }
  return builder.take_root();
}

Yaml read_yaml(const std::string& path) {
  InputFile file(path);
  std::string text(std::min<size_t>(file.size().value_or(kMostBytes), kMostBytes) + 1, '\0');
  text.resize(file.read(std::as_writable_bytes(std::span(text))));
  if (text.size() > kMostBytes) {
    fail(
        "{} is too large for a job file, which has at most {} MiB. Check the path, or move long lists to a "
        "vocabulary_file.",
        path, kMostBytes >> 20);
  }
  if (const std::string encoding(apparent_encoding(text)); !encoding.empty() && !means_utf8(encoding)) {
    text = transcoded(text, encoding, path);
  }
  if (text.find('\0') != std::string::npos) fail("{} is not text. Check the path, or save it as UTF-8.", path);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  Yaml document = parse_yaml(text, {.name = path, .folder = parent_folder(path)});
  if (!is_utf8(text) && !means_its_bytes(document)) read_as_windows_1252(document);
  return document;
}

}  // namespace reckon::job
