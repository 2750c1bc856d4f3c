// The layers that multiply by a matrix or look up its rows.
#include <numeric>

#include "nn/layers/common.h"
#include "reckon/nn/clipping.h"
#include "reckon/ops/array.h"
#include "reckon/ops/math.h"
#include "reckon/ops/nn.h"

namespace reckon {
namespace {

// `rows`, with its first axis split into the first `count` axes of `like`.
Tensor unflatten(const Tensor& rows, const Tensor& like, int count) {
  Tensors sizes;
  for (int axis = 0; axis < count; ++axis) sizes.push_back(dimension(like, axis));
  for (const int64_t size : rows.shape().dims().subspan(1)) sizes.emplace_back(size);
  return ensure_shape(reshape(rows, sizes), like.shape().slice(0, count).concatenate(rows.shape().slice(1)));
}

}  // namespace

Tensor embedding_lookup(const Variable& params, const Tensor& ids, std::optional<double> max_norm) {
  if (!is_integer(ids.dtype()) || !ids.shape().has_rank()) {
    fail("embedding_lookup needs integer ids of a known rank, not {} {}.", ids.dtype(), ids.shape());
  }
  Tensor rows = params.gather_rows(reshape(ids, {-1}));
  if (max_norm) {
    std::vector<int64_t> within_row(params.shape().rank() - 1);
    std::iota(within_row.begin(), within_row.end(), 1);
    rows = within_row.empty() ? clip_by_value(rows, -*max_norm, *max_norm) : clip_by_norm(rows, *max_norm, within_row);
  }
  return ids.shape().rank() == 1 ? rows : unflatten(rows, ids, ids.shape().rank());
}

namespace layers {
namespace {

Tensor apply_dense(const Tensor& inputs, int64_t units, const DenseOptions& options) {
  const int64_t width = known_size("dense", inputs, -1);
  expect_positive("dense", "unit", units);
  Tensor outputs = matmul(reshape(inputs, {-1, width}), kernel_for(inputs, {width, units}, options));
  if (options.use_bias) outputs = bias_add(outputs, bias_for(inputs, units, options));
  if (const int rank = inputs.shape().rank(); rank > 2) outputs = unflatten(outputs, inputs, rank - 1);
  return options.activation ? options.activation(outputs) : outputs;
}

Tensor apply_embedding(const Tensor& ids, int64_t input_dim, int64_t output_dim, const EmbeddingOptions& options) {
  expect_positive("embedding", "row", input_dim);
  expect_positive("embedding", "column", output_dim);
  return embedding_lookup(get_variable("embeddings", {input_dim, output_dim},
                                       {.initializer = options.embeddings_initializer,
                                        .role = role_if(options.trainable),
                                        .regularizer = options.embeddings_regularizer}),
                          ids);
}

}  // namespace

Tensor dense(const Tensor& inputs, int64_t units, const DenseOptions& options) {
  const VariableScope scope = layer_scope(options.name, "dense");
  return apply_dense(inputs, units, options);
}

Dense::Dense(int64_t units, const DenseOptions& options)
    : Lambda([=](const Tensor& inputs) { return apply_dense(inputs, units, options); }, options.name, "dense") {}

Tensor embedding(const Tensor& ids, int64_t input_dim, int64_t output_dim, const EmbeddingOptions& options) {
  const VariableScope scope = layer_scope(options.name, "embedding");
  return apply_embedding(ids, input_dim, output_dim, options);
}

Embedding::Embedding(int64_t input_dim, int64_t output_dim, const EmbeddingOptions& options)
    : Lambda([=](const Tensor& ids) { return apply_embedding(ids, input_dim, output_dim, options); }, options.name,
             "embedding") {}

}  // namespace layers
}  // namespace reckon
