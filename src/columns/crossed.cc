#include <fmt/ranges.h>

#include <algorithm>

#include "base/messages.h"
#include "columns/column.h"
#include "ops/ids.h"
#include "reckon/ops/math.h"

namespace reckon {
namespace {

constexpr uint64_t kDefaultHashKey = 0xDECAFCAFFE;

std::string cross_name(const std::vector<CrossKey>& leaves) {
  std::vector<std::string> names;
  for (const CrossKey& leaf : leaves) {
    const auto* column = std::get_if<FeatureColumn>(&leaf);
    names.push_back(column ? column->name() : std::get<std::string>(leaf));
  }
  std::ranges::sort(names);
  return fmt::format("{}", fmt::join(names, "_X_"));
}

// As in TF, a cross drops the fraction of a float.
Nest raw_keys(const Nest& features, const std::string& key) {
  const Nest& feature = find_feature(features, key);
  Tensors tensors = feature.flatten();
  if (tensors[0].dtype() != DType::kString) tensors[0] = cast(tensors[0], DType::kInt64);
  return feature.with_tensors(tensors);
}

class CrossedColumn : public Column {
 public:
  CrossedColumn(std::vector<CrossKey> leaves, int64_t buckets, uint64_t hash_key)
      : Column({cross_name(leaves), buckets}), leaves_(std::move(leaves)), hash_key_(hash_key) {}

  [[nodiscard]] const std::vector<CrossKey>& leaves() const { return leaves_; }

  [[nodiscard]] Ids ids(const Nest& features) const override {
    std::vector<RaggedTensor> keys, dense_keys;
    for (const CrossKey& leaf : leaves_) {
      if (const auto* column = std::get_if<FeatureColumn>(&leaf)) {
        keys.push_back(column->column().ids(features).ids);
      } else if (const Nest raw = raw_keys(features, std::get<std::string>(leaf)); raw.kind() == Nest::Kind::kRagged) {
        keys.push_back(raw.ragged());
      } else {
        dense_keys.push_back(to_ragged(raw));
      }
    }
    keys.insert(keys.end(), dense_keys.begin(), dense_keys.end());
    return {cross(keys, *description().num_buckets, hash_key_)};
  }

  void add_features(ParseSpec& spec) const override {
    for (const CrossKey& leaf : leaves_) {
      if (const auto* column = std::get_if<FeatureColumn>(&leaf)) {
        column->column().add_features(spec);
      } else {
        add_feature(spec, std::get<std::string>(leaf), VarLenFeature{DType::kString});
      }
    }
  }

 private:
  std::vector<CrossKey> leaves_;
  uint64_t hash_key_;
};

}  // namespace

FeatureColumn crossed_column(const std::vector<CrossKey>& keys, int64_t hash_bucket_size,
                             const CrossedOptions& options) {
  if (keys.size() < 2) fail("A crossed column needs at least 2 keys, not {}.", keys.size());
  std::vector<CrossKey> leaves;
  for (const CrossKey& key : keys) {
    const auto* column = std::get_if<FeatureColumn>(&key);
    if (column) {
      expect_categorical(*column, "A key of a cross");
      if (const auto reason = column->column().reason_not_to_cross(); !reason.empty()) {
        fail("The column {} cannot be a key of a cross: {}.", quote(column->name()), reason);
      }
    }
    if (const auto* inner = column ? dynamic_cast<const CrossedColumn*>(&column->column()) : nullptr) {
      leaves.insert(leaves.end(), inner->leaves().begin(), inner->leaves().end());
    } else {
      leaves.push_back(key);
    }
  }
  expect_positive(cross_name(leaves), "hash_bucket_size", hash_bucket_size);
  return FeatureColumn(std::make_shared<CrossedColumn>(std::move(leaves), hash_bucket_size,
                                                       options.hash_key == 0 ? kDefaultHashKey : options.hash_key));
}

}  // namespace reckon
