# How `reckon predict` reads a table for this export. To change it, use --set.
version: 1
data:
  label: churned
eval:
  batch_size: 512
features:
  "age (1 float32, or 0)": {field: "age", dtype: float32, default_value: 0}
  city: {field: "city", dtype: string}
  plan: {field: "plan", dtype: string}
  shop: {field: "shop", dtype: string}
first_lines: []
