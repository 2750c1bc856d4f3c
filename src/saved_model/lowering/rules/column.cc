// The ops of feature columns: from keys to ids, and from ragged ids to rows.
#include "ops/ids.h"
#include "saved_model/lowering/handles.h"
#include "saved_model/lowering/rule.h"

namespace reckon::tf {
namespace {

Output key_text(Output keys) { return keys.type() == DType::kString ? keys : op("AsString", {keys}); }

Output bucket_of(Output text, int64_t buckets) {
  return op("StringToHashBucketFast", {text}, {{"num_buckets", buckets}});
}

Output lower_lookup(const Site& n) {
  const auto& vocabulary = n.node.attrs.object<Vocabulary>("vocabulary");
  const Output text = key_text(n[0]);
  const auto find = [&](int64_t fallback) {
    return op(n.name(), {n.handles.table(vocabulary), text, longs(fallback)});
  };
  if (n.text("error").empty() && n.integer("buckets") == 0) return find(n.integer("default_id"));
  const Output ids = find(-1), is_known = op("GreaterEqual", {ids, 0});
  if (!n.text("error").empty()) {
    return checked(ids, is_known, subject_of_unknown_keys(n.node.attrs), text, n.text("error"));
  }
  return select(is_known, ids, bucket_of(text, n.integer("buckets")) + vocabulary.size());
}

Output lower_bucketize(const Site& n) {
  const auto edges = n.node.attrs.get<Value>("boundaries").data<float>();
  const Output buckets =
      cast(op("Bucketize", {n[0]}, {{"boundaries", std::vector(edges.begin(), edges.end())}}), DType::kInt64);
  return n.node.shape(0)[1] == 1 ? buckets : buckets + indices_below(size_of(n[0], 1)) * (std::ssize(edges) + 1);
}

Output is_between(Output x, const Argument& lowest, const Argument& highest) {
  return op("LogicalAnd", {op("GreaterEqual", {x, lowest}), op("LessEqual", {x, highest})});
}

Output lower_check_range(const Site& n) {
  const Output x = cast(n[0], DType::kFloat64);
  Output holds = is_between(x, n.real("lowest"), n.real("highest"));
  if (n.flag("whole") && is_floating(n.dtype())) holds = op("LogicalAnd", {holds, op("Equal", {x, op("Floor", {x})})});
  return checked(n[0], holds, n.text("before"), n[0], n.text("after"));
}

Outputs lower_cross(const Site& n) {
  Outputs values, splits;
  for (size_t i = 0; i < n.inputs.size(); ++i) (i % 2 == 0 ? values : splits).push_back(n[i]);
  return multi_op("RaggedCross", {values, splits},
                  {{"input_order", std::string(values.size(), 'R')},
                   {"hashed_output", true},
                   {"num_buckets", n.integer("buckets")},
                   {"hash_key", n.integer("hash_key")},
                   {"Nsparse", 0},
                   {"sparse_values_types", std::vector<Type>()},
                   {"dense_types", std::vector<Type>()},
                   {"out_values_type", DType::kInt64},
                   {"out_row_splits_type", DType::kInt64}});
}

Output even_splits(Output dense) {
  return indices_below(size_of(dense, 0) + 1) * op("Prod", {part(shape_of(dense), 1), 0});
}

Output is_present(Output keys) {
  return op("NotEqual", {flatten(keys), keys.type() == DType::kString ? Argument(std::string()) : Argument(-1)});
}

Outputs lower_drop_missing(const Site& n) {
  const Output keeps = is_present(n[0]);
  return {masked(n[0], keeps), masked_splits(even_splits(n[0]), keeps)};
}

Output lower_align_weights(const Site& n) {
  const Output weights = n[1], wanted = row_lengths(n[0]), rows = row_ids(n[2], weights);
  Output counts = op("NotEqual", {weights, 0});
  if (n.inputs.size() > 3) {
    // The source decides instead if it has as many elements, which is known only when it runs.
    const Output size = size_of(weights), first = select(op("Equal", {size_of(n[3]), size}), size, 0);
    counts = op("Slice", {join({counts, is_present(n[3])}), flatten(first), flatten(size)});
  }
  const Output is_complete = gather(op("Equal", {row_lengths(n[2]), wanted}), rows);
  const Output keeps =
      op("LogicalAnd", {gather(op("Less", {0, wanted}), rows), op("LogicalOr", {is_complete, counts})});
  return checked(masked(weights, keeps), op("Equal", {masked_splits(n[2], keeps), n[0]}),
                 n.text("what") + " has not as many weights as values in a row. Give each value one weight.");
}

// Without the entry of factor 0 that our kernel gives an empty row, which only training can notice.
Outputs lower_prune(const Site& n) {
  const Output weights = n.inputs.size() > 2 ? n[2] : op("Fill", {shape_of(n[0]), constant(1, DType::kFloat32)});
  Output keeps = op("GreaterEqual", {n[0], 0});
  if (n.flag("positive_only")) keeps = op("LogicalAnd", {keeps, op("Less", {0, weights})});
  const Output places = flatten(op("Where", {keeps}));
  return {gather(n[0], places), masked_splits(n[1], keeps), gather(weights, places)};
}

Output lower_normalize(const Site& n) {
  const bool sqrtn = n.flag("sqrtn");
  const Output rows = row_ids(n[1], n[0]);
  const Output totals = op("UnsortedSegmentSum", {sqrtn ? op("Square", {n[0]}) : n[0], rows, row_count(n[1])});
  return op("DivNoNan", {n[0], gather(sqrtn ? op("Sqrt", {totals}) : totals, rows)});
}

Output lower_multi_hot(const Site& n) {
  const Output cells = op("Pack", {Outputs{row_ids(n[1], n[0]), n[0]}}, {{"axis", 1}});
  return op("ScatterNd", {cells, n[2], op("Pack", {Outputs{row_count(n[1]), longs(n.integer("depth"))}})});
}

Output lower_keyed_gather(const Site& n) {
  const Output rows = op("LookupTableFindV2", {n.handles.index(n.node.resources[1]->name()), n[0], longs(-1)});
  const Output is_held = op("GreaterEqual", {rows, 0}), places = op("Where", {is_held});
  const Output held =
      op("ResourceGather", {n.handles.variable(n.node.resources[0]->name()), gather(rows, flatten(places))},
         {{"dtype", DType::kFloat32}});
  const Output shape = op("Pack", {Outputs{size_of(rows), longs(n.node.types[0].shape[1])}});
  const Output spread = op("ScatterNd", {places, held, shape});
  return n.real("fill") == 0 ? spread : select(expand_dims(is_held, 1), spread, n.real("fill"));
}

}  // namespace

Rules column_rules() {
  return {
      {"StringToHashBucketFast", [](const Site& n) { return bucket_of(key_text(n[0]), n.integer("buckets")); }},
      {"LookupTableFindV2", lower_lookup},
      {"Bucketize", lower_bucketize},
      {"BoundIds",
       [](const Site& n) {
         return select(is_between(n[0], 0, n.integer("limit") - 1), n[0], n.integer("default_id"));
       }},
      {"CheckRange", lower_check_range},
      {"SparseCross", lower_cross},

      {"ToRagged", [](const Site& n) { return Outputs{flatten(n[0]), even_splits(n[0])}; }},
      {"DropMissing", lower_drop_missing},
      {"AlignWeights", lower_align_weights},
      {"PruneIds", lower_prune},
      {"NormalizeRows", lower_normalize},
      {"KeyedGather", lower_keyed_gather},
      {"MultiHot", lower_multi_hot},
      {"SegmentSum",
       [](const Site& n) {
         return op("UnsortedSegmentSum", {n[0] * expand_dims(n[2], 1), row_ids(n[1], n[2]), row_count(n[1])});
       }},
      {"SegmentSpread", [](const Site& n) { return gather(n[0], row_ids(n[1], n[2])) * expand_dims(n[2], 1); }},
  };
}

}  // namespace reckon::tf
