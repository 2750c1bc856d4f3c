# Every entry of data.types, read in every way. The tests of exports here and in parity/ use it.
data:
  train: table.csv
  label: churned
  types: {member: boolean, joined: date, visits: date, review: text, churned: boolean}
  lists: {visits: "|"}
  replace: {member: {maybe: "no"}, review: {"": no comment}}
columns:
  member: {type: vocabulary_list}
  member_number: {type: numeric, key: member, default_value: 0.5}
  joined: {type: hash_bucket, hash_bucket_size: 1000}
  joined_number: {type: numeric, key: joined, transform: standardize, default_value: mean}
  joined_missing: {type: missing, key: joined}
  joined_month: {type: calendar, key: joined, unit: month}
  joined_hour: {type: calendar, key: joined, unit: hour}
  visits: {type: hash_bucket, dtype: int64, hash_bucket_size: 1000}
  review: {type: hash_bucket, hash_bucket_size: 1000}
  size: {type: hash_bucket, hash_bucket_size: 100}
  size_values: {type: vocabulary_list, key: size, dtype: float32}
  size_missing: {type: missing, key: size}
  price: {type: numeric, transform: standardize}
  price_values: {type: vocabulary_list, key: price, dtype: float32}
  price_missing: {type: missing, key: price}
  size_indicator: {type: indicator, categorical_column: size}
model:
  type: dnn_linear_combined_classifier
  label_vocabulary: [stays, leaves]
  linear_feature_columns: [member, joined, joined_missing, joined_month, joined_hour, visits, review, size_values,
                           size_missing, size_indicator, price_values, price_missing]
  linear_optimizer: {type: ftrl, learning_rate: 0.1}
  dnn_feature_columns: [member_number, joined_number, price]
  dnn_hidden_units: [4]
train: {batch_size: 4, epochs: 3}
run: {tf_random_seed: 1}
