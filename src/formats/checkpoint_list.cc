#include "formats/checkpoint_list.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include "base/files.h"
#include "base/messages.h"
#include "formats/proto/checkpoint.pb.h"
#include "formats/utf8.h"

namespace reckon {
namespace {

using google::protobuf::TextFormat;

constexpr std::string_view kRemedy = R"(Give it a line such as: model_checkpoint_path: "model.ckpt-100")";

struct FirstError final : google::protobuf::io::ErrorCollector {
  std::optional<int> line;

  void RecordError(int index, int /*column*/, absl::string_view /*message*/) override {
    if (!line) line = index + 1;
  }
};

// The line of the first error, if there is one.
std::optional<int> parse_checkpoint_state(const std::string& text, proto::CheckpointState& state) {
  FirstError error;
  TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(16);
  parser.RecordErrorsTo(&error);
  return parser.ParseFromString(text, &state) ? std::nullopt : std::optional(error.line.value_or(1));
}

// Whoever edits the list on Windows writes "C:\models\model.ckpt-100", in which "\m" is no escape.
std::string with_escaped_backslashes(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '\\' ? 2 : 1, c);
  return escaped;
}

}  // namespace

std::string checkpoint_list_path(const std::string& folder) { return join_path(folder, "checkpoint"); }

std::optional<CheckpointList> read_checkpoint_list(const std::string& folder) {
  const std::string path = checkpoint_list_path(folder);
  if (!path_exists(path)) return std::nullopt;
  std::string text = read_file(path);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());

  proto::CheckpointState state;
  const std::optional<int> bad_line = parse_checkpoint_state(text, state);
  if (bad_line && parse_checkpoint_state(with_escaped_backslashes(text), state)) {
    fail<DataLoss>("{}:{}: The list of checkpoints is damaged. {}", path, *bad_line, kRemedy);
  }
  if (state.model_checkpoint_path().empty()) fail<DataLoss>("{} names no checkpoint. {}", path, kRemedy);
  const auto& all = state.all_model_checkpoint_paths();
  CheckpointList list{.latest = state.model_checkpoint_path(), .all = {all.begin(), all.end()}};
  if (state.has_last_preserved_timestamp()) list.last_preserved = state.last_preserved_timestamp();
  return list;
}

void write_checkpoint_list(const std::string& folder, const CheckpointList& list) {
  proto::CheckpointState state;
  state.set_model_checkpoint_path(list.latest);
  state.mutable_all_model_checkpoint_paths()->Assign(list.all.begin(), list.all.end());
  if (list.last_preserved) state.set_last_preserved_timestamp(*list.last_preserved);
  const std::string path = checkpoint_list_path(folder);
  std::string text;
  if (!TextFormat::PrintToString(state, &text)) fail<IoError>("Cannot write {}: the list is too long.", path);
  write_file(path, text);
}

}  // namespace reckon
