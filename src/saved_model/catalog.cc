#include "saved_model/catalog.h"

#include "graph/function.h"
#include "ops/families.h"
#include "runtime/control/body.h"

namespace reckon {

const std::map<std::string_view, const OpDef*>& exportable_ops() {
  static const auto ops = [] {
    std::map<std::string_view, const OpDef*> named;
    for (const auto family :
         {arithmetic_ops,  bitwise_ops,  broadcast_ops, cast_ops,          concat_ops,    control_ops,
          convolution_ops, crop_ops,     debugging_ops, einsum_ops,        encoding_ops,  gather_ops,
          ids_ops,         keyed_ops,    linalg_ops,    logic_ops,         math_ops,      matmul_ops,
          nn_ops,          numerals_ops, parse_csv_ops, parse_example_ops, parse_raw_ops, parse_sequence_ops,
          pooling_ops,     ragged_ops,   random_ops,    reduce_ops,        reduction_ops, regex_ops,
          scan_ops,        segments_ops, shape_ops,     slicing_ops,       softmax_ops,   sorting_ops,
          sparse_ops,      special_ops,  stateless_ops, strings_ops,       variable_ops}) {
      for (const OpDef* op : family()) {
        if (!named.emplace(op->name, op).second) throw std::logic_error("Two ops are named " + std::string(op->name));
      }
    }
    for (const ControlOp* op : {&kIf, &kWhile}) named.emplace(op->def().name, &op->def());
    return named;
  }();
  return ops;
}

bool is_exportable(const OpDef& op) {
  const auto found = exportable_ops().find(op.name);
  if (found != exportable_ops().end() && found->second == &op) return true;
  return &op == &kConst || &op == &kPlaceholder || kIf.has(op) || kWhile.has(op);
}

}  // namespace reckon
