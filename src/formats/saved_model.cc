#include "formats/saved_model.h"

#include <google/protobuf/unknown_field_set.h>

#include <limits>

#include "base/files.h"
#include "base/messages.h"
#include "formats/proto/saved_model.pb.h"

namespace reckon::tf {
namespace {

constexpr int kProducer = 1645, kOldestConsumer = 12, kBundleSaver = 2;
constexpr size_t kLargestMessage = std::numeric_limits<int32_t>::max();

template <class Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

void expect_message_fits(size_t bytes) {
  if (bytes <= kLargestMessage) return;
  fail<ResourceExhausted>(
      "The export's graph takes {} bytes or more, and TensorFlow reads at most 2 GiB. Keep large constants in "
      "variables, and large vocabularies in files.",
      bytes);
}

size_t constant_bytes(const std::vector<NodeDef>& nodes) {
  size_t total = 0;
  for (const NodeDef& node : nodes) {
    for (const auto& [name, attr] : node.attrs) {
      const auto* value = std::get_if<Value>(&attr);
      if (value && value->dtype() != DType::kString) total += value->bytes().size();
    }
  }
  return total;
}

proto::DataType stored(Type type) { return static_cast<proto::DataType>(type.number()); }

void store(const Shape& shape, proto::TensorShape& out) {
  out.set_unknown_rank(!shape.has_rank());
  for (const int64_t size : shape.dims()) out.add_dim()->set_size(size);
}

struct AttrWriter {
  proto::AttrValue& out;

  void operator()(bool flag) const { out.set_b(flag); }
  void operator()(int64_t number) const { out.set_i(number); }
  void operator()(const std::string& text) const { out.set_s(text); }
  void operator()(Type type) const { out.set_type(stored(type)); }
  void operator()(const Shape& shape) const { store(shape, *out.mutable_shape()); }
  void operator()(const FunctionName& function) const { out.mutable_func()->set_name(function.name); }
  void operator()(const std::vector<int64_t>& all) const { list().mutable_i()->Assign(all.begin(), all.end()); }
  void operator()(const std::vector<float>& all) const { list().mutable_f()->Assign(all.begin(), all.end()); }
  void operator()(const std::vector<Type>& all) const {
    proto::AttrValue::List& types = list();
    for (const Type type : all) types.add_type(stored(type));
  }
  void operator()(const std::vector<Shape>& all) const {
    proto::AttrValue::List& shapes = list();
    for (const Shape& shape : all) store(shape, *shapes.add_shape());
  }
  void operator()(const Value& value) const {
    proto::Tensor& tensor = *out.mutable_tensor();
    tensor.set_dtype(stored(value.dtype()));
    store(value.shape(), *tensor.mutable_tensor_shape());
    if (value.dtype() == DType::kString) {
      for (int64_t i = 0; i < value.size(); ++i) tensor.add_string_val(value.string(i));
    } else if (value.size() > 0) {
      tensor.mutable_tensor_content()->assign(reinterpret_cast<const char*>(value.bytes().data()),
                                              value.bytes().size());
    }
  }

  [[nodiscard]] proto::AttrValue::List& list() const { return *out.mutable_list(); }
};

void store(const NodeDef& node, proto::NodeDef& out) {
  out.set_name(node.name);
  out.set_op(node.op);
  for (const std::string& input : node.inputs) out.add_input(input);
  for (const auto& [name, value] : node.attrs) {
    proto::NodeDef::Attr& attr = *out.add_attr();
    attr.set_key(name);
    std::visit(AttrWriter{*attr.mutable_value()}, value);
  }
}

void store(const FunctionDef& function, proto::FunctionDef& out) {
  proto::FunctionDef::Signature& signature = *out.mutable_signature();
  signature.set_name(function.name);
  signature.set_is_stateful(true);
  const auto declare = [](const std::string& name, Type type, proto::FunctionDef::Arg* arg) {
    arg->set_name(name);
    arg->set_type(stored(type));
  };
  for (const auto& [name, type] : function.parameters) declare(name, type, signature.add_input_arg());
  for (const NodeDef& node : function.nodes) store(node, *out.add_node_def());
  for (const auto& [source, type] : function.results) {
    proto::FunctionDef::Return& result = *out.add_ret();
    result.set_key(fmt::format("result_{}", signature.output_arg_size()));
    result.set_value(source);
    declare(result.key(), type, signature.add_output_arg());
  }
}

void store(const GraphDef& graph, proto::GraphDef& out) {
  size_t least = constant_bytes(graph.nodes);
  for (const FunctionDef& function : graph.library) least += constant_bytes(function.nodes);
  expect_message_fits(least);  // Before they are copied.
  // A wide model has millions of nodes, which as messages would take several times the memory of their bytes.
  for (proto::NodeDef message; const NodeDef& node : graph.nodes) {
    message.Clear();
    store(node, message);
    out.mutable_unknown_fields()->AddLengthDelimited(proto::GraphDef::kNodeFieldNumber, message.SerializeAsString());
  }
  for (const FunctionDef& function : graph.library) store(function, *out.mutable_library()->add_function());
  out.mutable_versions()->set_producer(kProducer);
  out.mutable_versions()->set_min_consumer(kOldestConsumer);
}

void store(const std::map<std::string, TensorInfo>& tensors, Repeated<proto::SignatureDef::Entry>& out) {
  for (const auto& [key, tensor] : tensors) {
    proto::SignatureDef::Entry& entry = *out.Add();
    entry.set_key(key);
    entry.mutable_value()->set_name(tensor.name);
    entry.mutable_value()->set_dtype(stored(tensor.dtype));
    store(tensor.shape, *entry.mutable_value()->mutable_tensor_shape());
  }
}

proto::CollectionDef& collection(std::string_view key, proto::MetaGraphDef& meta) {
  for (auto& entry : *meta.mutable_collection_def()) {
    if (entry.key() == key) return *entry.mutable_value();
  }
  proto::MetaGraphDef::Collection& entry = *meta.add_collection_def();
  entry.set_key(key);
  return *entry.mutable_value();
}

void store_collections(const MetaGraphDef& model, proto::MetaGraphDef& out) {
  collection("saved_model_main_op", out).mutable_node_list()->add_value(model.main_op);
  for (const VariableDef& variable : model.variables) {
    proto::VariableDef def;
    def.set_variable_name(variable.handle_tensor);
    def.set_initializer_name(variable.initializer_op);
    def.set_snapshot_name(variable.value_tensor);
    def.set_is_resource(true);
    def.set_trainable(variable.trainable);
    const auto add_to = [&](std::string_view key) {
      collection(key, out).mutable_bytes_list()->add_value(def.SerializeAsString());
    };
    add_to("variables");
    if (variable.trainable) add_to("trainable_variables");
    if (variable.handle_tensor == "global_step:0") add_to("global_step");
  }
  for (const AssetFileDef& asset : model.assets) {
    proto::AssetFileDef def;
    def.mutable_tensor_info()->set_name(asset.path_tensor);
    def.set_filename(asset.filename);
    proto::CollectionDef::Any& any = *collection("saved_model_assets", out).mutable_any_list()->add_value();
    any.set_type_url("type.googleapis.com/tensorflow.AssetFileDef");
    any.set_value(def.SerializeAsString());
  }
}

Shape loaded(const proto::TensorShape& shape) {
  if (shape.unknown_rank() || shape.dim_size() > Shape::kMaxRank) return Shape::unknown_rank();
  Shape result;
  for (const auto& dim : shape.dim()) result.push_back(std::max(dim.size(), Shape::kUnknown));
  return result;
}

std::map<std::string, TensorInfo> loaded(const Repeated<proto::SignatureDef::Entry>& entries) {
  std::map<std::string, TensorInfo> tensors;
  for (const auto& entry : entries) {
    const proto::TensorInfo& info = entry.value();
    tensors[entry.key()] = {info.name(), Type(int{info.dtype()}).dtype(), loaded(info.tensor_shape())};
  }
  return tensors;
}

}  // namespace

std::string encode_saved_model(const MetaGraphDef& model) {
  proto::SavedModel file;
  file.set_saved_model_schema_version(1);
  proto::MetaGraphDef& meta = *file.add_meta_graphs();
  meta.mutable_meta_info_def()->add_tags("serve");
  meta.mutable_meta_info_def()->set_stripped_default_attrs(true);
  store(model.graph, *meta.mutable_graph_def());
  store_collections(model, meta);

  proto::SaverDef& saver = *meta.mutable_saver_def();
  saver.set_filename_tensor_name(model.saver.filename_tensor);
  saver.set_save_tensor_name(model.saver.save_tensor);
  saver.set_restore_op_name(model.saver.restore_op);
  saver.set_version(kBundleSaver);

  for (const auto& [key, signature] : model.signatures) {
    proto::MetaGraphDef::Signature& entry = *meta.add_signature_def();
    entry.set_key(key);
    entry.mutable_value()->set_method_name(signature.method_name);
    store(signature.inputs, *entry.mutable_value()->mutable_inputs());
    store(signature.outputs, *entry.mutable_value()->mutable_outputs());
  }
  expect_message_fits(file.ByteSizeLong());
  return file.SerializeAsString();
}

std::vector<MetaGraphInfo> read_saved_model(const std::string& path) {
  proto::SavedModel file;
  if (std::cmp_greater(file_size(path), kLargestMessage) || !file.ParseFromString(read_file(path)) ||
      file.meta_graphs().empty()) {
    fail<DataLoss>("{} is damaged, or is not a SavedModel. Copy or export it again.", path);
  }
  std::vector<MetaGraphInfo> graphs;
  for (const proto::MetaGraphDef& meta : file.meta_graphs()) {
    MetaGraphInfo& info = graphs.emplace_back();
    info.tags.assign(meta.meta_info_def().tags().begin(), meta.meta_info_def().tags().end());
    info.producer = meta.graph_def().versions().producer();
    info.tensorflow_version = meta.meta_info_def().tensorflow_version();
    for (const auto& entry : meta.signature_def()) {
      const proto::SignatureDef& def = entry.value();
      info.signatures[entry.key()] = {def.method_name(), loaded(def.inputs()), loaded(def.outputs())};
    }
  }
  return graphs;
}

}  // namespace reckon::tf
