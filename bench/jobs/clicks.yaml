# Wide & Deep on a click log in Criteo's layout: the reference job for large sparse models.
# ../make_clicks.py writes the files. Name them with --set data.train=... --set data.eval=..., as ./run bench does.
data:
  train: clicks.tsv
  eval: clicks_eval.tsv
  delimiter: "\t"
  names: [label, I1, I2, I3, I4, I5, I6, I7, I8, I9, I10, I11, I12, I13, C1, C2, C3, C4, C5, C6, C7, C8, C9, C10, C11,
          C12, C13, C14, C15, C16, C17, C18, C19, C20, C21, C22, C23, C24, C25, C26]
  label: label

columns: {
  I1: &count {type: numeric, transform: log1p},
  I2: *count, I3: *count, I4: *count, I5: *count, I6: *count, I7: *count, I8: *count, I9: *count, I10: *count,
  I11: *count, I12: *count, I13: *count,

  C1: &id {type: hash_bucket, hash_bucket_size: 100000},
  C2: *id, C3: *id, C4: *id, C5: *id, C6: *id, C7: *id, C8: *id, C9: *id, C10: *id, C11: *id, C12: *id, C13: *id,
  C14: *id, C15: *id, C16: *id, C17: *id, C18: *id, C19: *id, C20: *id, C21: *id, C22: *id, C23: *id, C24: *id,
  C25: *id, C26: *id,

  E1: &embedding {type: embedding, categorical_column: C1, dimension: 16},
  E2: {<<: *embedding, categorical_column: C2}, E3: {<<: *embedding, categorical_column: C3},
  E4: {<<: *embedding, categorical_column: C4}, E5: {<<: *embedding, categorical_column: C5},
  E6: {<<: *embedding, categorical_column: C6}, E7: {<<: *embedding, categorical_column: C7},
  E8: {<<: *embedding, categorical_column: C8}, E9: {<<: *embedding, categorical_column: C9},
  E10: {<<: *embedding, categorical_column: C10}, E11: {<<: *embedding, categorical_column: C11},
  E12: {<<: *embedding, categorical_column: C12}, E13: {<<: *embedding, categorical_column: C13},
  E14: {<<: *embedding, categorical_column: C14}, E15: {<<: *embedding, categorical_column: C15},
  E16: {<<: *embedding, categorical_column: C16}, E17: {<<: *embedding, categorical_column: C17},
  E18: {<<: *embedding, categorical_column: C18}, E19: {<<: *embedding, categorical_column: C19},
  E20: {<<: *embedding, categorical_column: C20}, E21: {<<: *embedding, categorical_column: C21},
  E22: {<<: *embedding, categorical_column: C22}, E23: {<<: *embedding, categorical_column: C23},
  E24: {<<: *embedding, categorical_column: C24}, E25: {<<: *embedding, categorical_column: C25},
  E26: {<<: *embedding, categorical_column: C26}
  }

model:
  type: dnn_linear_combined_classifier
  linear_feature_columns: [C1, C2, C3, C4, C5, C6, C7, C8, C9, C10, C11, C12, C13, C14, C15, C16, C17, C18, C19, C20,
                           C21, C22, C23, C24, C25, C26]
  linear_optimizer: {type: ftrl, learning_rate: 0.1}
  dnn_feature_columns: [I1, I2, I3, I4, I5, I6, I7, I8, I9, I10, I11, I12, I13, E1, E2, E3, E4, E5, E6, E7, E8, E9, E10,
                        E11, E12, E13, E14, E15, E16, E17, E18, E19, E20, E21, E22, E23, E24, E25, E26]
  dnn_hidden_units: [256, 128, 64]
  dnn_optimizer: {type: adagrad, learning_rate: 0.01}

train:
  batch_size: 512
  max_steps: 780
  shuffle_buffer: 40000

run:
  tf_random_seed: 1
