// Feature columns, and the first layers that are made from them.
#include "casters.h"
#include "reckon/columns/embedding_table.h"
#include "reckon/columns/input_layer.h"
#include "reckon/columns/parse_spec.h"

namespace reckon::python {
namespace {

using Key = const std::string&;
using Source = const FeatureColumn&;
using MaybeInt = std::optional<int64_t>;

void bind_categorical(nb::class_<FeatureColumn>& column) {
  column
      .def_static("identity",
                  [](Key key, int64_t buckets, MaybeInt fallback) {
                    return categorical_column_with_identity(key, buckets, {fallback});
                  })
      .def_static("strings",
                  [](Key key, const std::vector<Text>& terms, int64_t fallback, int64_t oov_buckets) {
                    std::vector<std::string> strings;
                    strings.reserve(terms.size());
                    for (const Text& term : terms) strings.push_back(term.bytes);
                    return categorical_column_with_vocabulary_list(key, strings, {fallback, oov_buckets});
                  })
      .def_static("integers",
                  [](Key key, const std::vector<int64_t>& terms, int64_t fallback, int64_t oov_buckets) {
                    return categorical_column_with_vocabulary_list(key, terms, {fallback, oov_buckets});
                  })
      .def_static("vocabulary_file",
                  [](Key key, const Text& path, MaybeInt size, DType dtype, int64_t fallback, int64_t oov_buckets) {
                    return categorical_column_with_vocabulary_file(key, path.bytes,
                                                                   {size, dtype, fallback, oov_buckets});
                  })
      .def_static("hash_bucket", [](Key key, int64_t buckets,
                                    DType dtype) { return categorical_column_with_hash_bucket(key, buckets, {dtype}); })
      .def_static("crossed", [](const std::vector<CrossKey>& keys, int64_t buckets,
                                uint64_t hash_key) { return crossed_column(keys, buckets, {hash_key}); })
      .def("bucketized", bucketized_column)
      .def("weighted", weighted_categorical_column);
}

void bind_dense(nb::class_<FeatureColumn>& column) {
  column
      .def_static("numeric",
                  [](Key key, const Shape& shape, const Tensor& fallback, DType dtype,
                     const std::function<Tensor(const Tensor&)>& normalizer) {
                    return numeric_column(key, {shape, fallback, dtype, normalizer});
                  })
      .def("indicator", indicator_column)
      .def("embedding", embedding_column)
      .def_static(
          "shared_embeddings",
          [](const FeatureColumns& columns, int64_t dimension, const EmbeddingOptions& each, Key name, bool is_v1) {
            return (is_v1 ? v1::shared_embedding_columns : shared_embedding_columns)(
                columns, dimension,
                {each.combiner, each.initializer, name, each.ckpt_to_load_from, each.tensor_name_in_ckpt, each.max_norm,
                 each.trainable});
          })
      .def("initial_embeddings", initial_embeddings)
      .def("embed",
           [](Source self, const Nest& features, const Variable& table) { return embed(features, self, table); });
}

// Each gives its result, and by their names the columns' variables.
void bind_first_layers(nb::module_& m) {
  m.def("input_layer", [](const Nest& features, const FeatureColumns& columns, Key name) {
    ColumnVariables variables;
    std::map<std::string, Tensor> parts;
    const Tensor all = input_layer(features, columns, {&variables, &parts, name});
    return std::tuple(all, variables, parts);
  });
  m.def("linear_model", [](const Nest& features, const FeatureColumns& columns, int64_t units, Combiner combiner,
                           bool trainable, Key name) {
    ColumnVariables variables;
    const Tensor sums = linear_model(features, columns, {units, combiner, &variables, {}, trainable, name});
    return std::pair(sums, variables);
  });
}

}  // namespace

void bind_columns(nb::module_& m) {
  nb::enum_<Combiner>(m, "Combiner")
      .value("sum", Combiner::kSum)
      .value("mean", Combiner::kMean)
      .value("sqrtn", Combiner::kSqrtN);
  nb::class_<EmbeddingOptions>(m, "EmbeddingOptions")
      .def("__init__", [](EmbeddingOptions* self, Combiner combiner, const Initializer& initializer, Key checkpoint,
                          Key tensor, std::optional<double> max_norm, bool trainable) {
        new (self) EmbeddingOptions{combiner, initializer, checkpoint, tensor, max_norm, trainable};
      });

  nb::class_<FeatureColumn> column(m, "FeatureColumn");
  column.def_prop_ro("name", &FeatureColumn::name)
      .def_prop_ro("num_buckets", &FeatureColumn::num_buckets)
      .def_prop_ro("width", &FeatureColumn::width);
  bind_categorical(column);
  bind_dense(column);
  bind_first_layers(m);
  m.def("make_parse_example_spec", make_parse_example_spec);
}

}  // namespace reckon::python
