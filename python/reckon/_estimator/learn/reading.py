"""tf.contrib.learn's functions from files to batches. A dataset runs its own threads, so none are asked for."""

from collections.abc import Callable
from typing import Any

from reckon import io
from reckon._data import queues
from reckon._data.readers import ReaderBase, TFRecordReader


def read_batch_examples(
    file_pattern: Any,
    batch_size: int,
    reader: Callable[[], ReaderBase],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int = 1,
    parse_fn: Callable[[Any], Any] | None = None,
    name: str | None = None,
    seed: int | None = None,
) -> Any:
    patterns = file_pattern if isinstance(file_pattern, list | tuple) else [file_pattern]
    paths = [path for pattern in patterns for path in sorted(io.gfile.glob(pattern))]
    if not paths:
        raise ValueError(f"No files match {file_pattern}.")
    files = queues.string_input_producer(paths, num_epochs, randomize_input, seed)
    in_groups = read_batch_size > 1
    _, records = reader().read_up_to(files, read_batch_size) if in_groups else reader().read(files)
    parsed = records if parse_fn is None else parse_fn(records)
    examples = parsed if isinstance(parsed, dict) else [parsed]
    options: dict[str, Any] = {"enqueue_many": in_groups, "allow_smaller_final_batch": num_epochs is not None}
    if randomize_input:
        return queues.shuffle_batch(examples, batch_size, queue_capacity, 0, seed=seed, **options)
    return queues.batch(examples, batch_size, **options)


def read_batch_features(
    file_pattern: Any,
    batch_size: int,
    features: dict[str, Any],
    reader: Callable[[], ReaderBase],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    feature_queue_capacity: int = 100,
    reader_num_threads: int = 1,
    num_enqueue_threads: int = 2,
    parse_fn: Callable[[Any], Any] | None = None,
    name: str | None = None,
    read_batch_size: int | None = None,
) -> Any:
    how = randomize_input, num_epochs, queue_capacity, reader_num_threads, read_batch_size or batch_size, parse_fn
    return io.parse_example(read_batch_examples(file_pattern, batch_size, reader, *how), features)


def read_batch_record_features(
    file_pattern: Any,
    batch_size: int,
    features: dict[str, Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    name: str | None = None,
) -> Any:
    return read_batch_features(
        file_pattern, batch_size, features, TFRecordReader, randomize_input, num_epochs, queue_capacity
    )
