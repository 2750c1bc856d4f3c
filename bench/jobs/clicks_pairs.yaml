# DeepFM on the log of clicks.yaml, with the same steps and sizes and the model's own defaults.
# For DCN-v2, add --set model.type=dcn_classifier.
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
  C25: *id, C26: *id
}

model:
  type: deep_fm_classifier
  embedding_dimension: 16
  hidden_units: [256, 128, 64]

train:
  batch_size: 512
  max_steps: 780
  shuffle_buffer: 40000

run:
  tf_random_seed: 1
