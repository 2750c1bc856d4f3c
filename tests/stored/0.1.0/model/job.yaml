# The job that trained this folder, with its fitted statistics. `reckon train` rewrites it, and checks other jobs
# against it, so make changes in a copy or with --set.
version: 1
data:
  train: "/data/train.csv"
  eval: "/data/test.csv"
  label: churned
columns:
  age: {type: numeric, transform: standardize, mean: 50.39999999999999, stddev: 15.916657940660786}
  ages: {type: bucketized, source_column: age, boundaries: [-0.43350816, 0.60314155], fitted_with: {num_buckets: 3}}
  plan: {type: vocabulary_file, vocabulary_file: "vocabularies/15246549da93f22b.txt"}
  city: {type: keyed, min_count: 2}
  shop: {type: vocabulary_list, vocabulary_list: ["shop2", "shop0", "shop1"], fitted_with: {min_count: 1}}
  plan_by_age: {type: crossed, keys: [plan, ages], hash_bucket_size: 8}
  city_vector: {type: embedding, categorical_column: city, dimension: 2}
model:
  type: dnn_linear_combined_classifier
  linear_feature_columns: [plan, shop, plan_by_age]
  dnn_feature_columns: [age, city_vector]
  dnn_hidden_units: [4]
  dnn_dropout: 0.1
  dnn_optimizer: {type: adam, learning_rate: 0.02}
  label_vocabulary: [no, yes]
train:
  batch_size: 8
  max_steps: 10
  shuffle_buffer: 16
eval:
  keep_best: {metric: average_loss, keep: 1}
export:
  best: {metric: average_loss, keep: 1}
run:
  tf_random_seed: 1
  keep_checkpoint_max: 1
  save_summary_steps: 0
