#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/files.h"
#include "formats/bundle.h"
#include "formats/coding.h"
#include "formats/proto/graph.pb.h"
#include "formats/tfrecord.h"
#include "graph/function.h"
#include "ops/variable_resource.h"
#include "runtime/control/body.h"
#include "saved_model/catalog.h"
#include "saved_model/folder.h"
#include "saved_model/op_forms.h"
#include "saved_model/own_graph.h"

namespace reckon {
namespace {

namespace own = proto::own;
using Edges = google::protobuf::RepeatedPtrField<own::Edge>;

constexpr std::string_view kExportAgain = "Copy or export the model again.";
constexpr int kDeepestBodies = 64;
constexpr double kMostKnownElements = 0x1p48;

// Attributes do not own their names.
std::string_view lasting_name(const std::string& name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::lock_guard lock(mutex);
  return *names.insert(name).first;
}

DType decode_dtype(const std::string& name) {
  for (int i = 0; i <= static_cast<int>(DType::kString); ++i) {
    if (format_as(static_cast<DType>(i)) == name) return static_cast<DType>(i);
  }
  fail("there is no dtype {}.", quote(name));
}

Shape decode(const own::Shape& shape) {
  return shape.unknown_rank() ? Shape::unknown_rank() : Shape(std::span(shape.sizes().data(), shape.sizes_size()));
}

TensorType decode(const own::Type& type) { return {decode_dtype(type.dtype()), decode(type.shape())}; }

Value decode(const own::Value& stored) {
  const auto [dtype, shape] = decode(stored.type());
  if (dtype == DType::kVoid) return {};
  const size_t count = dtype == DType::kString ? stored.strings_size() : stored.elements().size() / size_of(dtype);
  if (std::cmp_not_equal(shape.num_elements(), count)) fail("a value of shape {} has {} elements.", shape, count);
  Value value(dtype, shape);
  if (dtype == DType::kString) {
    for (const std::string& element : stored.strings()) value.append_string(element);
  } else {
    std::ranges::copy(std::as_bytes(std::span(stored.elements())).first(value.bytes().size()),
                      value.mutable_bytes().begin());
  }
  if (dtype == DType::kBool && std::ranges::any_of(value.bytes(), [](std::byte b) { return b > std::byte{1}; })) {
    fail("a bool is neither 0 nor 1.");
  }
  return value;
}

own::Graph read_message(const std::string& path) {
  ByteReader file(path, Compression::kNone, [](std::string_view) { return Compression::kNone; });
  const auto next_record = [&] {
    const std::optional<std::string_view> record = read_tfrecord(file);
    if (!record) fail<DataLoss>("{}: the file is cut short. {}", file.place(), kExportAgain);
    return *record;
  };
  const std::string_view header = next_record();
  if (!header.starts_with(kOwnGraphHeader)) fail<DataLoss>("{} is not an export's graph. {}", path, kExportAgain);
  if (const std::string_view version = header.substr(kOwnGraphHeader.size());
      version != std::to_string(kOwnGraphVersion)) {
    fail<Unimplemented>("{} has format version {}, and this Reckon reads {}. Upgrade it.", path, quote(version),
                        kOwnGraphVersion);
  }
  const std::string place = file.place();
  own::Graph graph;
  if (!graph.ParseFromString(next_record())) fail<DataLoss>("{}: the record is not a graph. {}", place, kExportAgain);
  return graph;
}

// The contents of a file that the graph lists.
std::string read_listed(const std::string& folder, const own::File& file) {
  namespace fs = std::filesystem;
  const std::string path = join_path(folder, file.path());
  std::error_code error;
  const std::string inside = fs::canonical(folder, error) / "", target = fs::weakly_canonical(path, error);
  if (!target.starts_with(inside)) {
    fail<DataLoss>("{}: its file {} leads outside the export, to {}. Copy the export with its files, not with links.",
                   folder, quote(file.path()), quote(target));
  }
  if (!fs::is_regular_file(target, error)) fail<DataLoss>("{} is missing. {}", path, kExportAgain);
  if (const int64_t size = file_size(path); size != file.size()) {
    fail<DataLoss>("{} ends at byte {}, and was written with {}. {}", path, size, file.size(), kExportAgain);
  }
  std::string contents = read_file(path);
  if (Checksum().add(contents).masked() != file.masked_crc()) {
    fail<DataLoss>("{} is damaged or was changed: bytes 0 to {} do not match their checksum. {}", path, file.size(),
                   kExportAgain);
  }
  return contents;
}

std::map<std::string, Value> read_variables(const std::string& folder, const own::Graph& graph) {
  const std::string prefix = join_path(folder, kVariablesPrefix);
  std::map<std::string, Value> values;
  try {
    const BundleReader bundle(prefix);
    for (const own::Variable& variable : graph.variables()) {
      const Value& value = values[variable.name()] = bundle.read(variable.name());
      const auto [dtype, shape] = decode(variable.type());
      if (value.dtype() == dtype && value.shape() == shape) continue;
      fail<DataLoss>("{}.index has {} as {} {}, and the graph needs {} {}. {}", prefix, quote(variable.name()),
                     value.dtype(), value.shape(), dtype, shape, kExportAgain);
    }
  } catch (const NotFound& error) {
    fail<DataLoss>("The export {} is not whole. {}", folder, error.what());
  }
  return values;
}

// Shape rules add and multiply the sizes of their inputs, which must not overflow.
void check_results(const Node& node) {
  if (node.types.empty()) node.reject("it has no result.");
  for (const TensorType& type : node.types) {
    double elements = 1;
    for (const int64_t size : type.shape.dims()) elements *= static_cast<double>(std::max<int64_t>(size, 1));
    if (elements > kMostKnownElements) node.reject("no memory holds a tensor of shape {}.", type.shape);
  }
}

// `leading` is the number of the node's inputs that are not captures.
void check_bodies(const Node& node, const Bodies& bodies, size_t leading) {
  const bool is_loop = kWhile.has(*node.op);
  const auto fits = [&](const Body& body, size_t results) {
    return body.inputs.size() == (is_loop ? leading : 0) + body.captures.size() &&
           body.results.flatten().size() == results;
  };
  const size_t results = bodies.results.size();
  const bool has_no_value = results == 1 && bodies.results[0].dtype == DType::kVoid;
  const auto both_give = [&](size_t count) { return fits(bodies.all[0], count) && fits(bodies.all[1], count); };
  const bool is_sound =
      bodies.all.size() == 2 && (is_loop ? results == leading && fits(bodies.all[0], 1) && fits(bodies.all[1], results)
                                         : leading == 1 && (both_give(results) || (both_give(0) && has_no_value)));
  if (!is_sound) node.reject("its bodies do not fit its inputs and results.");
}

// Makes the nodes again, so each op checks its inputs as it did when the model was built. Faults are InvalidArgument.
class GraphDecoder {
 public:
  explicit GraphDecoder(const std::map<std::string, Value>& variables) {
    for (const auto& [name, value] : variables) variables_[name] = stored_variable(name, value);
  }

  void add_vocabulary(const own::Vocabulary& stored, const std::map<std::string, std::string>& files) {
    std::vector<std::string> terms(stored.terms().begin(), stored.terms().end());
    if (!stored.asset().empty()) {
      const auto file = files.find(join_path(kAssetsFolder, stored.asset()));
      if (file == files.end()) fail("the asset {} is not among its files.", quote(stored.asset()));
      for (std::string_view rest = file->second; !rest.empty();) {
        rest.remove_prefix(std::min(terms.emplace_back(rest.substr(0, rest.find('\n'))).size() + 1, rest.size()));
      }
    }
    vocabularies_.push_back(std::make_shared<Vocabulary>(std::move(terms), "a vocabulary"));
  }

  void add_node(const own::Node& stored) {
    const NodePtr node = stored.op() == kConst.name ? decode_constant(stored) : decode_op(stored);
    check_results(*node);
    depths_.push_back(depth_of(stored));
    if (depths_.back() > kDeepestBodies) node->reject("it holds branches or loops over {} deep.", kDeepestBodies);
    nodes_.push_back(node);
  }

  void add_signature(const own::Signature& stored, OwnGraph& graph) const {
    Signature& signature = graph.signatures[stored.key()] = {stored.method_name()};
    SignatureDef& def = graph.defs[stored.key()] = {stored.method_name()};
    const auto add = [&](const own::Signature::Port& port, NamedTensors& named, auto& infos) {
      const Tensor& end = named[port.key()] = tensor(port.tensor());
      if (end.dtype() == DType::kVoid) fail("{} of {} has no value.", quote(port.key()), quote(stored.key()));
      infos[port.key()] = {port.name(), end.dtype(), end.shape()};
    };
    for (const auto& port : stored.inputs()) add(port, signature.inputs, def.inputs);
    for (const auto& port : stored.outputs()) add(port, signature.outputs, def.outputs);
  }

 private:
  static const OpDef& find_op(const std::string& name) {
    if (name == kPlaceholder.name) return kPlaceholder;
    const auto found = exportable_ops().find(name);
    if (found == exportable_ops().end()) fail<Unimplemented>("the op {}", quote(name));
    return *found->second;
  }

  static NodePtr decode_constant(const own::Node& stored) {
    Values values;
    for (const own::Value& value : stored.values()) values.push_back(decode(value));
    return make_constant(std::move(values));
  }

  NodePtr decode_op(const own::Node& stored) {
    Node node;
    node.op = &find_op(stored.op());
    node.name = stored.name();
    node.inputs = tensors(stored.inputs());
    const own::Bodies* bodies = &own::Bodies::default_instance();
    for (const own::Attr& attr : stored.attrs()) {
      if (attr.has_bodies()) bodies = &attr.bodies();
      if (!attr.has_bodies()) node.attrs.set(lasting_name(attr.name()), decode_attr(attr));
    }
    const ControlOp* control = kIf.has(*node.op) ? &kIf : kWhile.has(*node.op) ? &kWhile : nullptr;
    // A branch or loop takes its variables from its bodies.
    for (int i = 0; control == nullptr && i < stored.variables_size(); ++i) {
      node.resources.push_back(variable(stored.variables(i)));
    }
    check_form(node);

    const Graph::Scope building(graph_);
    const ControlDependencies after(tensors(stored.control_inputs()));
    if (control == nullptr) return make_node(*node.op, node.inputs, node.attrs, node.resources, node.name);
    Bodies taken = take_bodies(*bodies, node.inputs);
    check_bodies(node, taken, node.inputs.size());
    return control->make(node.inputs, std::move(taken), node.attrs)[0].node();
  }

  // How many bodies lie one within another on the way to the node. Running it takes a stack that deep.
  [[nodiscard]] int depth_of(const own::Node& stored) const {
    int depth = 0;
    const auto reach = [&](const Edges& edges, int more) {
      for (const own::Edge& edge : edges) {
        if (edge.node() < depths_.size()) depth = std::max(depth, depths_[edge.node()] + more);
      }
    };
    reach(stored.inputs(), 0);
    reach(stored.control_inputs(), 0);
    for (const own::Attr& attr : stored.attrs()) {
      for (const own::Bodies::Body& body : attr.bodies().bodies()) reach(body.results(), 1);
    }
    return depth;
  }

  [[nodiscard]] const std::shared_ptr<Resource>& variable(const std::string& name) const {
    const auto found = variables_.find(name);
    if (found == variables_.end()) fail("there is no variable {}.", quote(name));
    return found->second;
  }

  [[nodiscard]] Tensor tensor(const own::Edge& edge) const {
    if (edge.node() >= nodes_.size() || edge.result() >= nodes_[edge.node()]->types.size()) {
      fail("there is no result {} of a node {}.", edge.result(), edge.node());
    }
    return {nodes_[edge.node()], static_cast<int>(edge.result())};
  }

  [[nodiscard]] Tensors tensors(const Edges& edges) const {
    Tensors found;
    for (const own::Edge& edge : edges) found.push_back(tensor(edge));
    return found;
  }

  // Their captures are taken off the end of `inputs`.
  Bodies take_bodies(const own::Bodies& stored, Tensors& inputs) const {
    Bodies bodies(std::vector<Body>(stored.bodies_size()), stored.random_tag());
    for (int i = stored.bodies_size() - 1; i >= 0; --i) {
      const own::Bodies::Body& body = stored.bodies(i);
      if (body.captures() > inputs.size()) fail("a body captures more than its node takes.");
      const auto first = inputs.end() - body.captures();
      bodies.all[i] = {tensors(body.inputs()), {first, inputs.end()}, tensors(body.results())};
      inputs.erase(first, inputs.end());
    }
    for (const own::Type& type : stored.results()) bodies.results.push_back(decode(type));
    return bodies;
  }

  [[nodiscard]] Attr decode_attr(const own::Attr& attr) const {
    if (attr.has_flag()) return attr.flag();
    if (attr.has_integer()) return attr.integer();
    if (attr.has_real()) return attr.real();
    if (attr.has_text()) return attr.text();
    if (attr.has_dtype()) return decode_dtype(attr.dtype());
    if (attr.has_shape()) return decode(attr.shape());
    if (attr.has_integers()) return std::vector(attr.integers().values().begin(), attr.integers().values().end());
    if (attr.has_value()) return decode(attr.value());
    if (!attr.has_vocabulary()) fail<Unimplemented>("a new kind of attribute, {}", quote(attr.name()));
    if (attr.vocabulary() >= vocabularies_.size()) fail("there is no vocabulary {}.", attr.vocabulary());
    return vocabularies_[attr.vocabulary()];
  }

  Graph graph_;
  std::map<std::string, std::shared_ptr<Resource>> variables_;
  std::vector<std::shared_ptr<const Vocabulary>> vocabularies_;
  std::vector<NodePtr> nodes_;
  std::vector<int> depths_;  // Of each of those.
};

}  // namespace

OwnGraph read_own_graph(const std::string& folder) {
  const std::string path = join_path(folder, kOwnGraphFile);
  const own::Graph stored = read_message(path);
  std::map<std::string, std::string> files;
  for (const own::File& file : stored.files()) files[file.path()] = read_listed(folder, file);
  OwnGraph graph{.variables = read_variables(folder, stored)};
  try {
    GraphDecoder decoder(graph.variables);
    for (const own::Vocabulary& vocabulary : stored.vocabularies()) decoder.add_vocabulary(vocabulary, files);
    for (const own::Node& node : stored.nodes()) decoder.add_node(node);
    for (const own::Signature& signature : stored.signatures()) decoder.add_signature(signature, graph);
    if (std::ranges::all_of(keys_of(graph.signatures), is_private_signature)) fail("it has no signature.");
  } catch (const Unimplemented& error) {
    fail<Unimplemented>("{} needs a later Reckon, which has {}. Upgrade this one.", path, error.what());
  } catch (const ResourceExhausted&) {
    throw;
  } catch (const Error& error) {
    fail<DataLoss>("{} is not a sound graph: {} {}", path, error.what(), kExportAgain);
  }
  return graph;
}

std::shared_ptr<Resource> stored_variable(const std::string& name, const Value& value) {
  const EagerScope eager;
  return std::make_shared<VariableResource>(name, to_tensor(value), VariableRole::kTrainable);
}

}  // namespace reckon
