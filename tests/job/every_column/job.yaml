# Every type of column, and all that the reader does to a cell. The tests of exports here and in parity/ use it.
data:
  train: table.csv
  label: churned
  na_values: ["?", NA, unknown, "-999"]
  lists: {tags: "|", tag_weights: "|", position: "|", shelves: " ", scores: ";"}
  replace:
    plan: {Basic: basic, family: business, business: family, trial: NA}
    city: {"": nowhere}
    age: {"999": "", "0": "35"}
    visits: {"": "2"}
    smoker: {"yes": 1, "no": 0}
    shop: {"9": 3}
    tags: {Sport: sport, news: film, film: news}
    shelves: {"": "1 2"}
columns:
  age: {type: numeric, default_value: 40, transform: standardize}
  visits: {type: numeric, dtype: int32, transform: log1p}
  smoker: {type: numeric, default_value: 0.5}
  position: {type: numeric, shape: [2], default_value: [1, -1]}
  scores: {type: numeric, shape: [2], dtype: int64, default_value: 3}
  score_ids: {type: hash_bucket, key: scores, dtype: int64, hash_bucket_size: 11}
  floor_number: {type: numeric, key: floor, default_value: 2}
  floor: {type: vocabulary_list, vocabulary_list: [1, 2, 3], num_oov_buckets: 2}
  size_number: {type: numeric, key: size}
  size: {type: hash_bucket, hash_bucket_size: 7}
  age_group: {type: bucketized, source_column: age, boundaries: [-1, 0, 1]}
  plan: {type: vocabulary_list, vocabulary_list: [basic, family, business]}
  region: {type: vocabulary_file, vocabulary_file: regions.txt, num_oov_buckets: 1}
  shop: {type: identity, num_buckets: 6}
  city: {type: hash_bucket, hash_bucket_size: 20}
  tags: {type: hash_bucket, hash_bucket_size: 30}
  shelves: {type: identity, num_buckets: 5, default_value: 0}
  weighted_tags: {type: weighted, categorical_column: tags, weight_feature_key: tag_weights}
  weighted_region: {type: weighted, categorical_column: region, weight_feature_key: share}
  raw_first: {type: crossed, keys: [{field: plan}, {field: shop}, age_group], hash_bucket_size: 50}
  with_list: {type: crossed, keys: [{field: device}, {field: tags}, region], hash_bucket_size: 50}
  plan_indicator: {type: indicator, categorical_column: plan}
  interests: {type: embedding, categorical_column: weighted_tags, dimension: 3, combiner: sqrtn}
model:
  type: dnn_linear_combined_classifier
  label_vocabulary: ["no", "yes"]
  weight_column: weight
  linear_feature_columns: [visits, smoker, position, score_ids, floor, size, age_group, shop, city, shelves,
                           weighted_tags, weighted_region, raw_first, with_list]
  linear_optimizer: {type: ftrl, learning_rate: 0.1}
  dnn_feature_columns: [age, scores, floor_number, size_number, plan_indicator, interests]
  dnn_hidden_units: [8]
train: {batch_size: 8, epochs: 3}
eval: {batch_size: 7}
run: {tf_random_seed: 1}
