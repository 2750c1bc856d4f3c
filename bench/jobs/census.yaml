# Wide & Deep on the UCI census files: the reference job for small batches.
# Name the files with --set data.train=... --set data.eval=..., as ./run bench does.
data:
  train: adult.data
  eval: adult.test
  names: [age, workclass, fnlwgt, education, education_num, marital_status, occupation, relationship, race, sex,
          capital_gain, capital_loss, hours_per_week, native_country, income]
  na_values: [""]                                  # "?" is a category here
  replace:
    income: {"<=50K.": "<=50K", ">50K.": ">50K"}   # adult.test ends its labels with a dot
  label: income

columns:
  age: {type: numeric}
  education_num: {type: numeric}
  capital_gain: {type: numeric}
  capital_loss: {type: numeric}
  hours_per_week: {type: numeric}
  education:
    type: vocabulary_list
    vocabulary_list: [Bachelors, HS-grad, 11th, Masters, 9th, Some-college, Assoc-acdm, Assoc-voc, 7th-8th, Doctorate,
                      Prof-school, 5th-6th, 10th, 1st-4th, Preschool, 12th]
  marital_status:
    type: vocabulary_list
    vocabulary_list: [Married-civ-spouse, Divorced, Married-spouse-absent, Never-married, Separated,
                      Married-AF-spouse, Widowed]
  relationship:
    type: vocabulary_list
    vocabulary_list: [Husband, Not-in-family, Wife, Own-child, Unmarried, Other-relative]
  workclass:
    type: vocabulary_list
    vocabulary_list: [Self-emp-not-inc, Private, State-gov, Federal-gov, Local-gov, "?", Self-emp-inc, Without-pay,
                      Never-worked]
  occupation: {type: hash_bucket, hash_bucket_size: 1000}
  age_buckets: {type: bucketized, source_column: age, boundaries: [18, 25, 30, 35, 40, 45, 50, 55, 60, 65]}
  education_x_occupation: {type: crossed, keys: [{field: education}, {field: occupation}], hash_bucket_size: 1000}
  age_x_education_x_occupation:
    {type: crossed, keys: [age_buckets, {field: education}, {field: occupation}], hash_bucket_size: 1000}
  education_indicator: {type: indicator, categorical_column: education}
  marital_status_indicator: {type: indicator, categorical_column: marital_status}
  relationship_indicator: {type: indicator, categorical_column: relationship}
  workclass_indicator: {type: indicator, categorical_column: workclass}
  occupation_embedding: {type: embedding, categorical_column: occupation, dimension: 8}

model:
  type: dnn_linear_combined_classifier
  label_vocabulary: ["<=50K", ">50K"]
  linear_feature_columns: [education, marital_status, relationship, workclass, occupation, age_buckets,
                           education_x_occupation, age_x_education_x_occupation]
  linear_optimizer: {type: ftrl, learning_rate: 0.1}
  dnn_feature_columns: [age, education_num, capital_gain, capital_loss, hours_per_week, education_indicator,
                        marital_status_indicator, relationship_indicator, workclass_indicator, occupation_embedding]
  dnn_hidden_units: [100, 75, 50, 25]
  dnn_optimizer: {type: adagrad, learning_rate: 0.01}

train:
  batch_size: 40
  max_steps: 16000
  shuffle_buffer: 40000

run:
  tf_random_seed: 1
