# A network on two fields that have far more ids than buckets. ../make_visits.py writes the files.
data:
  train: visits.tsv
  eval: visits_eval.tsv
  delimiter: "\t"
  names: [label, user, item]
  label: label

columns:
  user: {type: hash_bucket, hash_bucket_size: 10000}
  item: {type: hash_bucket, hash_bucket_size: 10000}
  user_vector: {type: embedding, categorical_column: user, dimension: 16}
  item_vector: {type: embedding, categorical_column: item, dimension: 16}

model:
  type: dnn_classifier
  feature_columns: [user_vector, item_vector]
  hidden_units: [256, 128, 64]
  optimizer: {type: adagrad, learning_rate: 0.1, initial_accumulator_value: 0.0001}

train:
  batch_size: 512
  epochs: 1

run:
  tf_random_seed: 1
