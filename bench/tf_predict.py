"""Writes the CSV file that `reckon predict` would for the census model, with tf.estimator 2.15.

It takes whole batches from Estimator.predict, which is its fast form, and formats a column at a time.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf

from tf_tasks import EVAL_BATCH_SIZE, census, make_model
from tf_wide_deep import read_job


def columns_of(batch: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    for key, array in sorted(batch.items()):
        for i, values in enumerate(array.T):
            texts = [text.decode() for text in values] if array.dtype == object else values.astype(str).tolist()
            yield key if array.shape[1] == 1 else f"{key}_{i}", texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model_dir")
    for option in ("--data", "--output"):
        parser.add_argument(option, required=True)
    args = parser.parse_args()

    job = read_job("census")
    task = census(job)
    model = make_model(job, task, args.model_dir, label_vocabulary=job["model"]["label_vocabulary"])

    def input_fn() -> Any:
        # Dropping the title and the blank lines from each batch is several times as fast as a filter on lines.
        lines = tf.data.TextLineDataset(args.data).batch(EVAL_BATCH_SIZE)
        rows = lines.map(lambda batch: task.parse(batch[tf.strings.length(batch) > 30]), tf.data.AUTOTUNE)
        return rows.prefetch(tf.data.AUTOTUNE)

    batches = model.predict(input_fn, yield_single_examples=False)
    with Path(args.output).open("w") as file:
        for number, batch in enumerate(batches):
            columns = dict(columns_of(batch))
            if number == 0:
                print(",".join(columns), file=file)
            print("\n".join(map(",".join, zip(*columns.values(), strict=True))), file=file)


if __name__ == "__main__":
    main()
