#include "reckon/saved_model/text_graph.h"

#include <google/protobuf/text_format.h>

#include "base/files.h"
#include "base/messages.h"
#include "formats/proto/saved_model.pb.h"
#include "saved_model/folder.h"

namespace reckon {

void write_text_graph(const std::string& export_dir) {
  const std::string path = join_path(export_dir, kTfGraphFile);
  // Our messages lack the fields that only TensorFlow writes.
  if (is_export(export_dir) && !path_exists(join_path(export_dir, kOwnGraphFile))) {
    fail("{} was not written by Reckon. Export the model again with TensorFlow's as_text.", path);
  }
  proto::SavedModel model;
  std::string text;
  if (!model.ParseFromString(read_file(path)) || !google::protobuf::TextFormat::PrintToString(model, &text)) {
    fail<DataLoss>("{} is damaged. Export the model again.", path);
  }
  write_file(path + "txt", text);
}

}  // namespace reckon
