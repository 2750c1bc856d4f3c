// Exports whose checksums are right, and whose graphs no Reckon wrote.
#include <set>

#include "formats/proto/graph.pb.h"
#include "fuzz/graphs.h"
#include "saved_model/catalog.h"
#include "support/errors.h"

namespace reckon {
namespace {

namespace own = proto::own;

own::Graph parsed(const std::string& bytes) {
  own::Graph graph;
  EXPECT_TRUE(graph.ParseFromString(bytes));
  return graph;
}

// The first sample that has this op, to be changed.
class Crafted {
 public:
  explicit Crafted(std::string_view op) {
    for (const std::string& bytes : fuzz::sample_graphs().graphs) {
      graph = parsed(bytes);
      if (place_of(op) == graph.nodes_size()) continue;
      node = graph.mutable_nodes(place_of(op));
      return;
    }
    throw std::logic_error("No sample has the op " + std::string(op));
  }

  [[nodiscard]] int place_of(std::string_view op) const {
    return static_cast<int>(std::ranges::find(graph.nodes(), op, &own::Node::op) - graph.nodes().begin());
  }

  own::Attr& attr(std::string_view name) {
    const auto found = std::ranges::find(*node->mutable_attrs(), name, &own::Attr::name);
    own::Attr& attr = found != node->mutable_attrs()->end() ? *found : *node->add_attrs();
    attr.set_name(name);
    return attr;
  }

  /// Makes the signature's first output that of a copy of the node, which has a constant for this input.
  template <class T>
  void feed(int input, const std::vector<T>& elements, const std::vector<int64_t>& sizes) {
    own::Node& source = *graph.add_nodes();
    source.set_op("Const");
    own::Value& value = *source.add_values();
    value.mutable_type()->set_dtype(format_as(kDTypeOf<T>));
    value.mutable_type()->mutable_shape()->mutable_sizes()->Assign(sizes.begin(), sizes.end());
    value.set_elements(elements.data(), elements.size() * sizeof(T));

    node = &(*graph.add_nodes() = *node);
    node->mutable_inputs(input)->set_node(graph.nodes_size() - 2);
    node->mutable_inputs(input)->set_result(0);
    graph.mutable_signatures(0)->mutable_outputs(0)->mutable_tensor()->set_node(graph.nodes_size() - 1);
  }

  template <class E = DataLoss>
  testing::AssertionResult is_refused(std::string_view words) const {
    return throws<E>([&] { fuzz::kExport.run(graph.SerializeAsString()); }, {words});
  }

  own::Graph graph;
  own::Node* node = nullptr;
};

using Change = void (*)(Crafted&);

template <class E = DataLoss>
testing::AssertionResult refuses(std::string_view op, Change change, std::string_view words) {
  Crafted crafted(op);
  change(crafted);
  return crafted.is_refused<E>(words);
}

TEST(CraftedExport, EachOpIsInASample) {
  std::set<std::string> ops;
  for (const std::string& bytes : fuzz::sample_graphs().graphs) {
    const own::Graph graph = parsed(bytes);
    for (const own::Node& node : graph.nodes()) ops.insert(node.op());
  }
  for (const auto& [name, op] : exportable_ops()) EXPECT_TRUE(ops.contains(std::string(name))) << name;
}

TEST(CraftedExport, ANodeMustHaveTheFormOfItsOp) {
  EXPECT_TRUE(refuses("AddV2", [](Crafted& c) { c.node->mutable_inputs()->RemoveLast(); }, "lacks input 1"));
  EXPECT_TRUE(refuses("AddV2", [](Crafted& c) { c.node->set_op("Neg"); }, "at most 1 inputs"));
  EXPECT_TRUE(refuses("MultiHot", [](Crafted& c) { c.feed<float>(1, {0}, {1}); }, "input 1 cannot be float32"));
  EXPECT_TRUE(refuses("Softmax", [](Crafted& c) { c.attr("axis").set_flag(true); }, "the integer attribute axis"));
  EXPECT_TRUE(refuses("ResourceGather", [](Crafted& c) { c.node->clear_variables(); }, "takes 1 variables"));
  EXPECT_TRUE(refuses("ResourceGather", [](Crafted& c) { c.node->set_variables(0, "x"); }, "no variable \"x\""));
  EXPECT_TRUE(refuses("Const", [](Crafted& c) { c.node->clear_values(); }, "no result"));
  EXPECT_TRUE(refuses<Unimplemented>("MatMul", [](Crafted& c) { c.attr("count").set_integer(9); }, "later Reckon"));
}

TEST(CraftedExport, AnAttributeMustBeInItsRange) {
  for (const char* op : {"StringToHashBucket", "StringToHashBucketFast", "SparseCross"}) {
    EXPECT_TRUE(refuses(op, [](Crafted& c) { c.attr("buckets").set_integer(0); }, "at least 1"));
  }
  for (const char* op : {"ConcatV2", "Slice", "BooleanMask"}) {
    EXPECT_TRUE(refuses(op, [](Crafted& c) { c.attr("axis").set_integer(-9); }, "from 0 to 8"));
  }
  EXPECT_TRUE(refuses("AsString", [](Crafted& c) { c.attr("format").set_text("%s%n"); }, "not a format"));
  EXPECT_TRUE(refuses("Conv2D", [](Crafted& c) { c.attr("steps").mutable_integers()->Clear(); }, "two strides"));
  EXPECT_TRUE(refuses("StridedSlice", [](Crafted& c) { c.attr("end").mutable_integers()->Clear(); }, "a stop"));
  EXPECT_TRUE(refuses("ParseExample", [](Crafted& c) { c.attr("ragged").mutable_integers()->Clear(); }, "the keys"));
  EXPECT_TRUE(refuses("RandomUniform", [](Crafted& c) { c.attr("dtype").set_dtype("uint8"); }, "makes floats"));
  EXPECT_TRUE(refuses("MultiHot", [](Crafted& c) { c.attr("depth").set_integer(int64_t{1} << 62); }, "no memory"));
}

TEST(CraftedExport, ABoolIsZeroOrOne) {
  const Change change = [](Crafted& c) {
    own::Value& value = *c.node->mutable_values(0);
    value.mutable_type()->set_dtype("bool");
    value.mutable_type()->clear_shape();
    value.set_elements("\2");
  };
  EXPECT_TRUE(refuses("Const", change, "neither 0 nor 1"));
}

TEST(CraftedExport, AKernelChecksItsRowSplits) {
  for (const char* op : {"MultiHot", "NormalizeRows"}) {
    EXPECT_TRUE(refuses<InvalidArgument>(op, [](Crafted& c) { c.feed<int64_t>(1, {0, 99}, {2}); }, "splits must rise"));
  }
}

TEST(CraftedExport, AResultMustHaveTheShapeThatItsNodeDeclares) {
  const Change change = [](Crafted& c) { c.attr("shape").mutable_shape()->set_sizes(0, 9); };
  for (const char* op : {"RandomUniform", "RandomShuffle", "StatelessRandomUniform"}) {
    EXPECT_TRUE(refuses<InvalidArgument>(op, change, "must be the same")) << op;
  }
}

TEST(CraftedExport, BodiesMustFitTheirNode) {
  for (const char* op : {"If", "While"}) {
    EXPECT_TRUE(refuses(op, [](Crafted& c) { c.attr("bodies").mutable_bodies()->Clear(); }, "do not fit"));
    EXPECT_TRUE(refuses(
        op, [](Crafted& c) { c.attr("bodies").mutable_bodies()->add_results()->set_dtype("bool"); }, "do not fit"));
  }
  EXPECT_TRUE(refuses<InvalidArgument>(
      "If", [](Crafted& c) { c.attr("bodies").mutable_bodies()->mutable_results(0)->set_dtype("string"); },
      "stands for one of string"));
}

TEST(CraftedExport, BodiesCannotNestUntilTheStackEnds) {
  Crafted crafted("Less");
  const int predicate = crafted.place_of("Less");
  for (int inner = predicate, depth = 0; depth < 100; ++depth, inner = crafted.graph.nodes_size() - 1) {
    crafted.node = crafted.graph.add_nodes();
    crafted.node->set_op("If");
    crafted.node->add_inputs()->set_node(predicate);
    own::Bodies& bodies = *crafted.attr("bodies").mutable_bodies();
    bodies.add_results()->set_dtype("bool");
    for (int branch = 0; branch < 2; ++branch) bodies.add_bodies()->add_results()->set_node(inner);
  }
  EXPECT_TRUE(crafted.is_refused("over 64 deep"));
}

TEST(CraftedExport, ASignatureMustBeListed) {
  EXPECT_TRUE(refuses("AddV2", [](Crafted& c) { c.graph.mutable_signatures(0)->set_key(".s"); }, "no signature"));
}

}  // namespace
}  // namespace reckon
