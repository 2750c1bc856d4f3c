# Wide & Deep on a table of customers: who will cancel? Paths are relative to this file.
data:
  train: train.csv
  eval: test.csv
  label: churned

# How the table's fields become the model's input. A column reads the field of its own name.
columns:
  months: {type: numeric, transform: standardize}
  monthly_fee: {type: numeric, transform: standardize}
  support_calls: {type: numeric, transform: log1p}
  satisfaction: {type: identity, num_buckets: 6}  # 1 to 5; an empty cell has no id
  plan: {type: vocabulary_list, vocabulary_list: [basic, family, business]}
  region: {type: hash_bucket, hash_bucket_size: 200}

  months_buckets: {type: bucketized, source_column: months, boundaries: [3, 6, 12, 24, 48]}
  # A rival undercuts certain plans in certain regions. Neither field shows that alone, but their cross does.
  plan_x_region: {type: crossed, keys: [plan, {field: region}], hash_bucket_size: 2000}
  plan_indicator: {type: indicator, categorical_column: plan}
  region_embedding: {type: embedding, categorical_column: region, dimension: 4}

model:
  type: dnn_linear_combined_classifier
  label_vocabulary: ["no", "yes"]
  # The wide part learns one weight for each category.
  linear_feature_columns: [satisfaction, plan, region, months_buckets, plan_x_region]
  linear_optimizer: {type: ftrl, learning_rate: 0.2}
  # The deep part learns curves, and carries what it learns over to similar customers.
  dnn_feature_columns: [months, monthly_fee, support_calls, plan_indicator, region_embedding]
  dnn_hidden_units: [64, 32]
  dnn_optimizer: {type: adagrad, learning_rate: 0.02}

train:
  batch_size: 64
  epochs: 40

run:
  tf_random_seed: 1
