#include "base/messages.h"
#include "columns/column.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

class WeightedColumn : public Column {
 public:
  WeightedColumn(const FeatureColumn& column, const std::string& weight_key)
      : Column({fmt::format("{}_weighted_by_{}", column.name(), weight_key),
                expect_categorical(column, "A weighted column"), std::nullopt, column.column().description().keyed}),
        column_(column),
        weight_key_(weight_key) {}

  [[nodiscard]] Ids ids(const Nest& features) const override {
    const Nest& feature = find_feature(features, weight_key_);
    RaggedTensor weights = feature.kind() == Nest::Kind::kRagged ? feature.ragged() : to_ragged(feature);
    if (!is_number(weights.values.dtype())) {
      fail("The weights {} must be numbers, not {}.", quote(weight_key_), weights.values.dtype());
    }
    weights.values = cast(weights.values, DType::kFloat32);
    Ids entries = column_.column().ids(features);
    entries.weights = align_weights(entries.ids, weights, entries.source, "The column " + quote(name()));
    return entries;
  }

  void add_features(ParseSpec& spec) const override {
    column_.column().add_features(spec);
    add_feature(spec, weight_key_, VarLenFeature{DType::kFloat32});
  }

  [[nodiscard]] std::string_view reason_not_to_cross() const override {
    return "a cross has no weights. Cross the column inside it instead";
  }

 private:
  FeatureColumn column_;
  std::string weight_key_;
};

}  // namespace

FeatureColumn weighted_categorical_column(const FeatureColumn& categorical_column,
                                          const std::string& weight_feature_key) {
  return FeatureColumn(std::make_shared<WeightedColumn>(categorical_column, weight_feature_key));
}

}  // namespace reckon
