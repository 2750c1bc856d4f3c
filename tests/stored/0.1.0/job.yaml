data: {train: train.csv, eval: test.csv, label: churned}
columns:
  age: {type: numeric, transform: standardize}
  ages: {type: bucketized, source_column: age, num_buckets: 3}
  plan: {type: vocabulary_file, vocabulary_file: plans.txt}
  city: {type: keyed, min_count: 2}
  shop: {type: vocabulary_list}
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
train: {batch_size: 8, max_steps: 10, shuffle_buffer: 16}
eval: {keep_best: {metric: average_loss, keep: 1}}
export: {best: {metric: average_loss, keep: 1}}
run: {tf_random_seed: 1, keep_checkpoint_max: 1, save_summary_steps: 0}
