#include "ops/ids.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/fingerprint.h"
#include "ops/checks.h"
#include "ops/families.h"

namespace reckon {
namespace {

constexpr int64_t kMostCrossedPerBatch = int64_t{1} << 28;

void expect_keys(const Node& node, size_t input) {
  if (node.dtype(input) != DType::kString) expect_dtype(node, input, DType::kInt64);
}

Types ids_for_keys(const Node& node) {
  expect_keys(node, 0);
  return {{DType::kInt64, node.shape(0)}};
}

// Fills the result with id_of(text) for each key. An integer's text is its decimal form.
template <class IdOf>
void map_keys(KernelArgs& args, const IdOf& id_of) {
  const Value& keys = args.input(0);
  const auto ids = args.output(0, keys.shape()).mutable_data<int64_t>();
  if (keys.dtype() == DType::kString) {
    for (int64_t i = 0; i < keys.size(); ++i) ids[i] = id_of(keys.string(i));
    return;
  }
  std::array<char, 20> digits{};
  std::ranges::transform(keys.data<int64_t>(), ids.begin(), [&](int64_t key) {
    return id_of(std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), key).ptr));
  });
}

int64_t bucket_of(uint64_t hash, int64_t buckets) {
  return static_cast<int64_t>(hash % static_cast<uint64_t>(buckets));
}

const OpDef kHashBucket{
    .name = "StringToHashBucketFast",
    .infer =
        [](const Node& node) {
          expect_positive(node, "buckets");
          return ids_for_keys(node);
        },
    .kernel =
        [](KernelArgs& args) {
          const int64_t buckets = args.attrs().get<int64_t>("buckets");
          map_keys(args, [&](std::string_view key) { return bucket_of(fingerprint64(key), buckets); });
        },
};

void hash_present_keys(KernelArgs& args) {
  const Value& keys = args.input(0);
  if (keys.shape().rank() == 0) args.node().reject("it needs a batch, not a scalar. Batch the dataset.");
  const int64_t rows = keys.shape()[0], width = keys.shape().slice(1).num_elements();
  const int64_t buckets = args.attrs().get<int64_t>("buckets");
  Value& result = args.output(0, {keys.size()});
  const auto ids = result.mutable_data<int64_t>();
  const auto splits = args.output(1, {rows + 1}).mutable_data<int64_t>();
  int64_t kept = splits[0] = 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = row * width; i < (row + 1) * width; ++i) {
      if (const std::string_view key = keys.string(i); !key.empty()) {
        ids[kept++] = bucket_of(fingerprint64(key), buckets);
      }
    }
    splits[row + 1] = kept;
  }
  result.resize({kept});
}

const OpDef kHashPresent{
    .name = "HashPresent",
    .infer = [](const Node&) { return Types(2, {DType::kInt64, {Shape::kUnknown}}); },
    .kernel = hash_present_keys,
};

const OpDef kLookupIds{
    .name = "LookupTableFindV2",
    .infer = ids_for_keys,
    .kernel =
        [](KernelArgs& args) {
          const auto& vocabulary = args.attrs().object<Vocabulary>("vocabulary");
          map_keys(args, [&](std::string_view key) {
            const uint64_t hash = fingerprint64(key);
            if (const int64_t id = vocabulary.find(key, hash); id >= 0) return id;
            if (const auto& error = args.attrs().get<std::string>("error"); !error.empty()) {
              fail("{} {} {}", subject_of_unknown_keys(args.attrs()), quote(key), error);
            }
            const int64_t buckets = args.attrs().get<int64_t>("buckets");
            return buckets > 0 ? vocabulary.size() + bucket_of(hash, buckets) : args.attrs().get<int64_t>("default_id");
          });
        },
};

const OpDef kBucketize{
    .name = "Bucketize",
    .infer =
        [](const Node& node) {
          expect_dtype(node, 0, DType::kFloat32);
          expect_rank(node, node.shape(0), 2);
          const DType dtype = node.attrs.get<Value>("boundaries").dtype();
          if (dtype != DType::kFloat32) node.reject("its boundaries must be float32, not {}.", dtype);
          return Types{{DType::kInt64, node.shape(0)}};
        },
    .kernel =
        [](KernelArgs& args) {
          const auto boundaries = args.attrs().get<Value>("boundaries").data<float>();
          const auto numbers = as_matrix(args.input(0));
          auto id = args.output(0, args.input(0).shape()).mutable_data<int64_t>().begin();
          for (int64_t i = 0; i < numbers.rows; ++i) {
            for (int64_t k = 0; k < numbers.cols; ++k) {
              // NaN is less than no boundary, so it lands in the last bucket, as in TF.
              const auto bucket = std::ranges::upper_bound(boundaries, numbers.row(i)[k]) - boundaries.begin();
              *id++ = k * (std::ssize(boundaries) + 1) + bucket;
            }
          }
        },
};

const OpDef kBoundIds{
    .name = "BoundIds",
    .infer = same_as_input,
    .kernel =
        [](KernelArgs& args) {
          const int64_t limit = args.attrs().get<int64_t>("limit"),
                        default_id = args.attrs().get<int64_t>("default_id");
          const auto out = args.output(0, args.input(0).shape()).mutable_data<int64_t>();
          std::ranges::transform(args.input(0).data<int64_t>(), out.begin(),
                                 [&](int64_t id) { return id >= 0 && id < limit ? id : default_id; });
        },
};

const OpDef kCheckRange{
    .name = "CheckRange",
    .infer =
        [](const Node& node) {
          expect_number(node, 0);
          return same_as_input(node);
        },
    .kernel =
        [](KernelArgs& args) {
          const Attrs& attrs = args.attrs();
          const Bounds range{attrs.get<double>("lowest"), attrs.get<double>("highest"), attrs.get<bool>("whole")};
          const Value& numbers = args.forward(0, args.input(0));
          visit_type(numbers.dtype(), [&]<class T>(T) {
            for (const T number : numbers.data<T>()) {
              const auto x = static_cast<double>(number);
              if (x >= range.lowest && x <= range.highest && (!range.whole || x == std::trunc(x))) continue;
              fail("{} {} {}", attrs.get<std::string>("before"), number, attrs.get<std::string>("after"));
            }
          });
        },
    .gradient = pass_gradient,
};

// Each key folds its values into the row's hashes so far, which multiplies their number. Going backward lets that
// happen in place.
void cross_row(const KernelArgs& args, int64_t row, uint64_t hash_key, std::span<int64_t> hashes) {
  hashes[0] = static_cast<int64_t>(hash_key);
  int64_t count = 1;
  for (size_t key = 0; key < args.num_inputs(); key += 2) {
    const Value& values = args.input(key);
    const auto splits = args.input(key + 1).data<int64_t>();
    const int64_t first = splits[row], length = splits[row + 1] - first;
    for (int64_t i = count - 1; i >= 0; --i) {
      const auto so_far = static_cast<uint64_t>(hashes[i]);
      for (int64_t j = length - 1; j >= 0; --j) {
        const uint64_t value = values.dtype() == DType::kString ? fingerprint64(values.string(first + j))
                                                                : values.data<int64_t>()[first + j];
        hashes[i * length + j] = static_cast<int64_t>(fingerprint_cat64(so_far, value));
      }
    }
    count *= length;
  }
}

void cross_keys(KernelArgs& args) {
  const Node& node = args.node();
  for (size_t key = 0; key < args.num_inputs(); key += 2) {
    checked_splits(node, args.input(key + 1), args.input(key).size());
    if (args.input(key + 1).size() != args.input(1).size()) {
      node.reject("its keys must have equally many rows, not {} and {}.", args.input(1).size() - 1,
                  args.input(key + 1).size() - 1);
    }
  }
  const int64_t rows = args.input(1).size() - 1;
  const auto splits = args.output(1, {rows + 1}).mutable_data<int64_t>();
  splits[0] = 0;
  for (int64_t row = 0; row < rows; ++row) {
    double count = 1;
    for (size_t key = 1; key < args.num_inputs(); key += 2) {
      const auto key_splits = args.input(key).data<int64_t>();
      count *= static_cast<double>(key_splits[row + 1] - key_splits[row]);
    }
    if (count > static_cast<double>(kMostCrossedPerBatch - splits[row])) {
      node.reject("a batch has over {} combinations. Cross fewer lists, or shorter ones.", kMostCrossedPerBatch);
    }
    splits[row + 1] = splits[row] + static_cast<int64_t>(count);
  }

  const auto ids = args.output(0, {splits[rows]}).mutable_data<int64_t>();
  const int64_t hash_key = args.attrs().get<int64_t>("hash_key"), buckets = args.attrs().get<int64_t>("buckets");
  for (int64_t row = 0; row < rows; ++row) {
    if (splits[row + 1] > splits[row]) cross_row(args, row, hash_key, ids.subspan(splits[row]));
  }
  for (int64_t& id : ids) id = bucket_of(id, buckets);
}

// (values, splits) for each key.
const OpDef kCross{
    .name = "SparseCross",
    .infer =
        [](const Node& node) {
          expect_positive(node, "buckets");
          if (node.inputs.size() % 2 != 0) node.reject("its last key has no row splits.");
          for (size_t key = 0; key < node.inputs.size(); key += 2) {
            expect_keys(node, key);
            expect_dtype(node, key + 1, DType::kInt64);
          }
          return Types{{DType::kInt64, {Shape::kUnknown}}, {DType::kInt64, {node.shape(1)[0]}}};
        },
    .kernel = cross_keys,
};

}  // namespace

Tensor hash_bucket(const Tensor& keys, int64_t buckets) { return make_op(kHashBucket, {keys}, {{"buckets", buckets}}); }

RaggedTensor hash_present(const Tensor& strings, int64_t buckets) {
  const NodePtr node = make_node(kHashPresent, {strings}, {{"buckets", buckets}});
  return {{node, 0}, {node, 1}};
}

Tensor lookup_ids(const Tensor& keys, std::shared_ptr<const Vocabulary> vocabulary, const UnknownKeys& unknown) {
  Attrs attrs{{"vocabulary", std::move(vocabulary)},
              {"default_id", unknown.default_id},
              {"buckets", unknown.buckets},
              {"error", unknown.error}};
  if (!unknown.subject.empty()) attrs.set("subject", unknown.subject);
  return make_op(kLookupIds, {keys}, std::move(attrs));
}

std::string subject_of_unknown_keys(const Attrs& attrs) {
  const auto* subject = attrs.find<std::string>("subject");
  return subject ? *subject : "The label";
}

Tensor bucketize(const Tensor& numbers, const std::vector<float>& boundaries) {
  return make_op(kBucketize, {numbers}, {{"boundaries", Value::of(boundaries)}});
}

Tensor bound_ids(const Tensor& ids, int64_t limit, int64_t default_id) {
  return make_op(kBoundIds, {ids}, {{"limit", limit}, {"default_id", default_id}});
}

Tensor check_range(const Tensor& numbers, const Bounds& range, const std::string& before, const std::string& after) {
  return make_op(kCheckRange, {numbers},
                 {{"lowest", range.lowest},
                  {"highest", range.highest},
                  {"whole", range.whole},
                  {"before", before},
                  {"after", after}});
}

RaggedTensor cross(const std::vector<RaggedTensor>& keys, int64_t buckets, uint64_t hash_key) {
  Tensors inputs;
  for (const RaggedTensor& key : keys) inputs.insert(inputs.end(), {key.values, key.row_splits});
  const NodePtr node =
      make_node(kCross, std::move(inputs), {{"buckets", buckets}, {"hash_key", static_cast<int64_t>(hash_key)}});
  return {{node, 0}, {node, 1}};
}

OpList ids_ops() { return {&kHashBucket, &kLookupIds, &kBucketize, &kBoundIds, &kCheckRange, &kCross}; }

}  // namespace reckon
