#include <unordered_map>

#include "base/files.h"
#include "base/fingerprint.h"
#include "formats/coding.h"
#include "formats/proto/graph.pb.h"
#include "formats/tfrecord.h"
#include "runtime/control/body.h"
#include "saved_model/own_graph.h"

namespace reckon {
namespace {

namespace own = proto::own;

constexpr size_t kLargestGraph = size_t{1} << 30;

void encode(const Shape& shape, own::Shape& out) {
  out.set_unknown_rank(!shape.has_rank());
  for (const int64_t size : shape.dims()) out.add_sizes(size);
}

void encode(const TensorType& type, own::Type& out) {
  out.set_dtype(format_as(type.dtype));
  encode(type.shape, *out.mutable_shape());
}

void encode(const Value& value, own::Value& out) {
  encode({value.dtype(), value.shape()}, *out.mutable_type());
  if (value.dtype() == DType::kString) {
    for (int64_t i = 0; i < value.size(); ++i) out.add_strings(value.string(i));
  } else if (value.has_value()) {
    out.set_elements(value.bytes().data(), value.bytes().size());
  }
}

class GraphEncoder {
 public:
  GraphEncoder(const Assets& assets, own::Graph& out) : assets_(assets), out_(out) {}

  void add_node(const Node& node) {
    own::Node& out = *out_.add_nodes();
    out.set_op(node.op->name);
    out.set_name(node.name);
    add_edges(node.inputs, *out.mutable_inputs());
    add_edges(node.control_inputs, *out.mutable_control_inputs());
    for (const auto& variable : node.resources) out.add_variables(variable->name());
    for (const Value& value : node.values) encode(value, *out.add_values());
    for (const auto& [name, attr] : node.attrs) {
      if (name == kPrepared || node.is(kConst)) continue;
      own::Attr& entry = *out.add_attrs();
      entry.set_name(name);
      std::visit([&](const auto& value) { set(entry, value); }, attr);
    }
    places_.emplace(&node, out_.nodes_size() - 1);
  }

  // `def` has the names in TensorFlow's graph, if the signature is there.
  void add_signature(const std::string& key, const Signature& signature, const SignatureDef& def = {}) const {
    own::Signature& out = *out_.add_signatures();
    out.set_key(key);
    out.set_method_name(signature.method_name);
    const auto describe = [&](const auto& named, const auto& infos, own::Signature::Port& port) {
      port.set_key(named.first);
      set_edge(named.second, *port.mutable_tensor());
      if (!infos.empty()) port.set_name(infos.at(named.first).name);
      encode(named.second.type(), *port.mutable_type());
    };
    for (const auto& input : signature.inputs) describe(input, def.inputs, *out.add_inputs());
    for (const auto& output : signature.outputs) describe(output, def.outputs, *out.add_outputs());
  }

 private:
  void set_edge(const Tensor& tensor, own::Edge& edge) const {
    edge.set_node(places_.at(tensor.node().get()));
    edge.set_result(tensor.index());
  }

  void add_edges(const Tensors& tensors, google::protobuf::RepeatedPtrField<own::Edge>& edges) const {
    for (const Tensor& tensor : tensors) set_edge(tensor, *edges.Add());
  }

  static void set(own::Attr& out, bool flag) { out.set_flag(flag); }
  static void set(own::Attr& out, int64_t integer) { out.set_integer(integer); }
  static void set(own::Attr& out, double real) { out.set_real(real); }
  static void set(own::Attr& out, const std::string& text) { out.set_text(text); }
  static void set(own::Attr& out, DType dtype) { out.set_dtype(format_as(dtype)); }
  static void set(own::Attr& out, const Shape& shape) { encode(shape, *out.mutable_shape()); }
  static void set(own::Attr& out, const Value& value) { encode(value, *out.mutable_value()); }
  static void set(own::Attr& out, const std::vector<int64_t>& integers) {
    out.mutable_integers()->mutable_values()->Add(integers.begin(), integers.end());
  }
  void set(own::Attr& out, const std::shared_ptr<const AttrObject>& object) {
    if (const auto* vocabulary = dynamic_cast<const Vocabulary*>(object.get())) {
      return out.set_vocabulary(place_of(*vocabulary));
    }
    const auto& bodies = dynamic_cast<const Bodies&>(*object);
    own::Bodies& stored = *out.mutable_bodies();
    for (const Body& body : bodies.all) {
      own::Bodies::Body& entry = *stored.add_bodies();
      add_edges(body.inputs, *entry.mutable_inputs());
      entry.set_captures(body.captures.size());
      add_edges(body.results.flatten(), *entry.mutable_results());
    }
    for (const TensorType& type : bodies.results) encode(type, *stored.add_results());
    stored.set_random_tag(bodies.random_tag);
  }

  uint32_t place_of(const Vocabulary& vocabulary) {
    const auto [entry, is_new] = vocabularies_.try_emplace(&vocabulary, out_.vocabularies_size());
    if (!is_new) return entry->second;
    own::Vocabulary& out = *out_.add_vocabularies();
    if (const auto asset = assets_.find(&vocabulary); asset != assets_.end()) {
      out.set_asset(asset->second);
    } else {
      for (const std::string& term : vocabulary.terms()) out.add_terms(term);
    }
    return entry->second;
  }

  const Assets& assets_;
  own::Graph& out_;
  std::unordered_map<const Node*, uint32_t> places_;
  std::unordered_map<const Vocabulary*, uint32_t> vocabularies_;
};

}  // namespace

uint64_t fingerprint_of(const Signatures& signatures) {
  own::Graph stored;
  const Assets none;
  GraphEncoder encoder(none, stored);
  for (const NodePtr& node : nodes_of(signatures)) encoder.add_node(*node);
  for (const auto& [key, signature] : signatures) encoder.add_signature(key, signature);
  return fingerprint64(stored.SerializeAsString());
}

void write_own_graph(const std::string& path, const OwnGraph& graph, const Assets& assets,
                     const std::map<std::string, std::string>& files) {
  own::Graph stored;
  GraphEncoder encoder(assets, stored);
  for (const NodePtr& node : nodes_of(graph.signatures)) encoder.add_node(*node);
  for (const auto& [key, signature] : graph.signatures) {
    encoder.add_signature(key, signature, is_private_signature(key) ? SignatureDef() : graph.defs.at(key));
  }
  for (const auto& [name, value] : graph.variables) {
    own::Variable& variable = *stored.add_variables();
    variable.set_name(name);
    encode({value.dtype(), value.shape()}, *variable.mutable_type());
  }
  for (const auto& [name, contents] : files) {
    own::File& file = *stored.add_files();
    file.set_path(name);
    file.set_size(std::ssize(contents));
    file.set_masked_crc(Checksum().add(contents).masked());
  }
  if (const size_t size = stored.ByteSizeLong(); size > kLargestGraph) {
    fail<ResourceExhausted>(
        "The graph has {} of constants and vocabularies, and an export's limit is 1 GiB. Keep large constants in "
        "variables, and large vocabularies in files.",
        format_bytes(static_cast<double>(size)));
  }

  std::string records;
  append_tfrecord(records, fmt::format("{}{}", kOwnGraphHeader, kOwnGraphVersion));
  append_tfrecord(records, stored.SerializeAsString());
  write_file(path, records);
}

}  // namespace reckon
