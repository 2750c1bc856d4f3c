#include <array>
#include <limits>

#include "base/messages.h"
#include "base/random.h"
#include "formats/proto/graph.pb.h"
#include "fuzz/graphs.h"
#include "saved_model/catalog.h"

namespace reckon::fuzz {
namespace {

namespace own = proto::own;

// Small or impossible. A graph is a program, and with numbers between those it may rightly take any time and memory.
constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
constexpr auto kNumbers = std::to_array<int64_t>(
    {0, 0, 1, 1, 2, 2, 3, 4, 7, 9, 17, -1, -1, -2, -9, int64_t{1} << 62, kLargest, -kLargest - 1});
constexpr std::string_view kLetters = "%.*$0179abdefinrs,\\\"\xFF";

class GraphMutator {
 public:
  GraphMutator(own::Graph& graph, uint32_t seed)
      : graph_(graph), random_(seed), place_(below(graph.nodes_size())), node_(*graph.mutable_nodes(place_)) {}

  void mutate() {
    switch (below(12)) {
      case 0:
        return node_.set_op(pick(keys_of(exportable_ops())));
      case 1:
        return borrow_op();
      case 2:
      case 3:
        return become_constant();
      case 4:
      case 5:
        return change_edges(*node_.mutable_inputs());
      case 6:
        return below(2) == 0 ? change_edges(*node_.mutable_control_inputs()) : change_variables();
      case 7:
        return change_signature();
      default:
        return change_list(*node_.mutable_attrs(), [&](own::Attr& attr) { change(attr); });
    }
  }

 private:
  int below(size_t bound) { return static_cast<int>(random_.below(draws_++, bound)); }
  template <class List>
  std::ranges::range_value_t<List> pick(const List& list) {
    return list[below(list.size())];
  }
  std::string any_dtype() {
    return std::string(format_as(static_cast<DType>(below(static_cast<int>(DType::kString) + 1))));
  }

  // Mostly changes an item, and at times adds or drops one.
  template <class List>
  void change_list(List& list, const auto& change_item) {
    const int choice = below(8);
    if (list.empty() || choice == 0) return change_item(*list.Add());
    if (choice == 1) return void(list.erase(list.begin() + below(list.size())));
    change_item(list[below(list.size())]);
  }

  void change_numbers(google::protobuf::RepeatedField<int64_t>& numbers) {
    change_list(numbers, [&](int64_t& number) { number = pick(kNumbers); });
  }

  void change_edges(google::protobuf::RepeatedPtrField<own::Edge>& edges) {
    change_list(edges, [&](own::Edge& edge) { point_below(place_, edge); });
  }

  void point_below(int end, own::Edge& edge) {
    edge.set_node(below(end));
    edge.set_result(below(4) == 0 ? below(3) : 0);
  }

  void change_variables() {
    change_list(*node_.mutable_variables(),
                [&](std::string& name) { name = pick(keys_of(sample_graphs().variables)); });
  }

  void change_signature() {
    change_list(*graph_.mutable_signatures(), [&](own::Signature& signature) {
      change_list(below(4) == 0 ? *signature.mutable_inputs() : *signature.mutable_outputs(),
                  [&](own::Signature::Port& port) { point_below(graph_.nodes_size(), *port.mutable_tensor()); });
    });
  }

  // With its attributes and its number of inputs, from a sample.
  void borrow_op() {
    own::Graph lender;
    std::ignore = lender.ParseFromString(pick(sample_graphs().graphs));
    const own::Node lent = pick(lender.nodes());
    auto inputs = node_.inputs();
    while (inputs.size() < lent.inputs_size()) point_below(place_, *inputs.Add());
    node_ = lent;
    node_.mutable_inputs()->Assign(inputs.begin(), inputs.begin() + lent.inputs_size());
  }

  void become_constant() {
    if (node_.values().empty()) node_.add_values()->mutable_type()->set_dtype(any_dtype());
    node_.set_op("Const");
    change(*node_.mutable_values(0));
  }

  void change(own::Shape& shape) {
    shape.set_unknown_rank(below(8) == 0);
    change_numbers(*shape.mutable_sizes());
  }

  void change(own::Value& value) {
    constexpr uint64_t kMostElements = 256;
    own::Type& type = *value.mutable_type();
    if (below(6) == 0) type.set_dtype(any_dtype());
    if (below(2) == 0) change(*type.mutable_shape());
    uint64_t count = 1;
    for (const int64_t size : type.shape().sizes()) count *= size;
    value.clear_elements();
    value.clear_strings();
    for (uint64_t i = 0; i < std::min(count, kMostElements); ++i) add_element(value);
  }

  void add_element(own::Value& value) {
    const auto add = [&](auto number) {
      value.mutable_elements()->append(reinterpret_cast<char*>(&number), sizeof number);
    };
    const std::string& dtype = value.type().dtype();
    const int64_t number = pick(kNumbers);
    if (dtype == "string") return value.add_strings(sample_text(below(2) == 0 ? "records" : "", number));
    if (dtype == "float32") return add(static_cast<float>(number));
    if (dtype == "float64") return add(static_cast<double>(number));
    if (dtype == "int32") return add(static_cast<int32_t>(number));
    dtype == "int64" ? add(number) : add(static_cast<uint8_t>(number & 3));
  }

  void change(std::string& text) {
    const size_t at = below(text.size() + 1), dropped = below(2);
    text.replace(at, dropped, below(2), pick(kLetters));
  }

  void change(own::Bodies& bodies) {
    if (below(4) == 0) {
      return change_list(*bodies.mutable_results(), [&](own::Type& type) {
        below(2) == 0 ? type.set_dtype(any_dtype()) : change(*type.mutable_shape());
      });
    }
    change_list(*bodies.mutable_bodies(), [&](own::Bodies::Body& body) {
      if (below(4) == 0) return body.set_captures(below(3));
      change_edges(below(2) == 0 ? *body.mutable_inputs() : *body.mutable_results());
    });
  }

  void change(own::Attr& attr) {
    if (attr.has_flag()) return attr.set_flag(!attr.flag());
    if (attr.has_real()) return attr.set_real(static_cast<double>(pick(kNumbers)) / below(3));
    if (attr.has_text()) return change(*attr.mutable_text());
    if (attr.has_dtype()) return attr.set_dtype(any_dtype());
    if (attr.has_shape()) return change(*attr.mutable_shape());
    if (attr.has_integers()) return change_numbers(*attr.mutable_integers()->mutable_values());
    if (attr.has_value()) return change(*attr.mutable_value());
    if (attr.has_vocabulary()) return attr.set_vocabulary(below(3));
    if (attr.has_bodies()) return change(*attr.mutable_bodies());
    attr.set_integer(pick(kNumbers));
  }

  own::Graph& graph_;
  RandomStream random_;
  uint64_t draws_ = 0;
  int place_;
  own::Node& node_;
};

}  // namespace

std::string mutate_graph(std::string_view graph, uint32_t seed) {
  own::Graph message;
  if (!message.ParseFromString(graph) || message.nodes().empty()) return sample_graphs().graphs[0];
  GraphMutator(message, seed).mutate();
  return message.SerializeAsString();
}

}  // namespace reckon::fuzz
