#include "reckon/ops/strings.h"

#include "ops/checks.h"

namespace reckon {
namespace {

template <class Visit>
void for_each_piece(std::string_view text, std::string_view separator, const Visit& visit) {
  for (size_t first = 0; first < text.size();) {
    const size_t end = std::min(text.find(separator, first), text.size());
    if (end > first) visit(text.substr(first, end - first));
    first = end + separator.size();
  }
}

const OpDef kStringSplit{
    .name = "StringSplit",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kString);
          if (node.shape(0).rank() > 1) node.reject("it takes a scalar or a vector, not shape {}.", node.shape(0));
          if (node.attrs.get<std::string>("separator").empty()) node.reject("the separator is empty.");
          return Types{{DType::kString, {Shape::kUnknown}}, {DType::kInt64, {Shape::kUnknown}}};
        },
    .kernel =
        [](KernelArgs& args) {
          const Value& strings = args.input(0);
          const auto& separator = args.attrs().get<std::string>("separator");
          const auto splits = args.output(1, {strings.size() + 1}).mutable_data<int64_t>();
          int64_t count = splits[0] = 0;
          for (int64_t row = 0; row < strings.size(); ++row) {
            for_each_piece(strings.string(row), separator, [&](std::string_view) { ++count; });
            splits[row + 1] = count;
          }
          Value& pieces = args.output(0, {count});
          for (int64_t row = 0; row < strings.size(); ++row) {
            for_each_piece(strings.string(row), separator,
                           [&](std::string_view piece) { pieces.append_string(piece); });
          }
        },
};

}  // namespace

RaggedTensor string_split(const Tensor& strings, std::string_view separator) {
  const NodePtr node = make_node(kStringSplit, {strings}, {{"separator", std::string(separator)}});
  return {{node, 0}, {node, 1}};
}

}  // namespace reckon
