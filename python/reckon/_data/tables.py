"""Ready-made pipelines for delimited text and for Examples. Their order is always the same, `sloppy` or not."""

import csv
import itertools
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

import _reckon as core
from reckon._data.counts import AUTOTUNE
from reckon._data.dataset import Dataset
from reckon._data.files import RecordDataset, TextLineDataset, TFRecordDataset, compression_for
from reckon._framework import dtypes
from reckon._framework.arguments import static_ints
from reckon._framework.dtypes import DType
from reckon._framework.log import logger
from reckon._framework.refusal import refuse
from reckon._framework.rows import flat
from reckon._framework.tensor import Tensor, TensorLike


def _csv_records(filenames: Any, compression_type: TensorLike, *, header: bool, quotes: bool) -> Dataset:
    compression = compression_for(compression_type)

    def read(path: Tensor) -> core.Dataset:
        lines = core.Dataset.text_lines(path, compression)
        return (lines.join_quoted_lines() if quotes else lines).skip(int(header))

    paths = filenames if isinstance(filenames, Dataset) else Dataset.from_tensors(filenames).map(flat).unbatch()
    return RecordDataset(paths, read, None)


def _csv_parser(
    defaults: Sequence[Any], field_delim: str, use_quote_delim: bool, na_value: str, select_cols: list[int] | None
) -> Callable[[Tensor], Any]:
    """A dtype in place of a default makes the field required."""
    from reckon import io

    values = [core.zeros(core.Sizes.of_numbers([0]), x.core) if isinstance(x, DType) else x for x in defaults]
    return lambda records: tuple(io.decode_csv(records, values, field_delim, use_quote_delim, na_value, select_cols))


class CsvDataset(Dataset):
    def __init__(
        self,
        filenames: Any,
        record_defaults: Sequence[Any],
        compression_type: TensorLike = None,
        buffer_size: TensorLike = None,
        header: bool = False,
        field_delim: str = ",",
        use_quote_delim: bool = True,
        na_value: str = "",
        select_cols: TensorLike = None,
        exclude_cols: TensorLike = None,
    ) -> None:
        selected, excluded = static_ints(select_cols, "select_cols"), static_ints(exclude_cols, "exclude_cols")
        if selected and excluded:
            raise ValueError("Give select_cols or exclude_cols, not both.")
        if excluded:
            selected = [i for i in range(len(record_defaults) + len(excluded)) if i not in excluded]
        parse = _csv_parser(record_defaults, field_delim, use_quote_delim, na_value, select_cols=selected or None)
        rows = _csv_records(filenames, compression_type, header=header, quotes=use_quote_delim).map(parse)
        super().__init__(rows._handle, rows.element_spec, inputs=[rows])


def _matching_paths(file_pattern: Any) -> list[str]:
    patterns = [file_pattern] if not isinstance(file_pattern, list | tuple) else file_pattern
    return sorted(path.decode() for path in Dataset.list_files(list(patterns), shuffle=False).as_numpy_iterator())


def _fits(dtype: DType, cell: str) -> bool:
    try:
        return bool(dtype.min <= (int(cell) if dtype.is_integer else float(cell)) <= dtype.max)
    except ValueError:
        return False


def _inferred_default(name: str, cells: list[str]) -> Any:
    """Zero in the narrowest dtype that holds them all."""
    for dtype in (dtypes.int32, dtypes.int64, dtypes.float32, dtypes.float64):
        with np.errstate(over="ignore"):
            if cells and all(_fits(dtype, cell) for cell in cells):
                return np.zeros(1, dtype.as_numpy_dtype)
    words = [cell for cell in cells if not _fits(dtypes.float64, cell)]
    if len(words) * 2 < len(cells):
        logger.warning(
            f"The column {name!r} is read as strings, because of {words[0]!r}. If that means a missing number, give it "
            "as na_value."
        )
    return [""]


def _header_fault(names: list[str], field_delim: str) -> str:
    """A sentence on why these may not be the names that the user sees in the file."""
    others = [each for each in ",;\t|" if each != field_delim and len(names) == 1 and each in names[0]]
    if others:
        return f"Give field_delim={others[0]!r}."
    if any(name != name.strip() for name in names):
        return "Spaces are part of a name, so give column_names."
    return "The first line must name the columns, with no title above it. Or else give column_names."


def _column_indices(select_columns: Sequence[str | int] | None, names: list[str]) -> list[int]:
    if select_columns is None:
        return list(range(len(names)))
    for column in select_columns:
        if column not in (names if isinstance(column, str) else range(len(names))):
            raise ValueError(f"select_columns has {column!r}, and the columns are {names}.")
    indices = sorted(names.index(column) if isinstance(column, str) else column for column in select_columns)
    if len(set(indices)) < len(indices):
        raise ValueError(f"select_columns has a column twice: {select_columns}.")
    return indices


def _epochs_of(records: Dataset, num_epochs: int | None, shuffle: bool, buffer_size: int, seed: int | None) -> Dataset:
    return (records.shuffle(buffer_size, seed) if shuffle else records).repeat(num_epochs)


def _files(paths: list[str], shuffle: bool, seed: int | None) -> Dataset:
    files = Dataset.from_tensor_slices(paths)
    return files.shuffle(len(paths), seed) if shuffle else files


def make_csv_dataset(
    file_pattern: Any,
    batch_size: int,
    column_names: Sequence[str] | None = None,
    column_defaults: Sequence[Any] | None = None,
    label_name: str | None = None,
    select_columns: Sequence[str | int] | None = None,
    field_delim: str = ",",
    use_quote_delim: bool = True,
    na_value: str = "",
    header: bool = True,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: int | None = None,
    num_parallel_reads: int | None = None,
    sloppy: bool = False,
    num_rows_for_inference: int | None = 100,
    compression_type: str | None = None,
    ignore_errors: bool = False,
    encoding: str = "utf-8",
) -> Dataset:
    """As in TensorFlow, `encoding` is only for the names and for telling the dtypes: strings keep their bytes."""
    paths = _matching_paths(file_pattern)

    def rows_in(path: str) -> Iterator[list[str]]:
        lines = TextLineDataset(path, compression_type).as_numpy_iterator()
        quoting: Any = csv.QUOTE_MINIMAL if use_quote_delim else csv.QUOTE_NONE
        return csv.reader((line.decode(encoding, "replace") for line in lines), delimiter=field_delim, quoting=quoting)

    def whole_rows_in(path: str) -> Iterator[list[str]]:
        for number, row in itertools.islice(enumerate(rows_in(path), 1), int(header), None):
            if len(row) == len(all_names):
                yield row
            elif not ignore_errors and "".join(row).strip():
                raise ValueError(
                    f"{path}, row {number}: there are {len(all_names)} columns, and this row has {len(row)} fields: "
                    f"{row}. Mend the row, or set ignore_errors."
                )

    if column_names is None:
        if not header:
            raise ValueError("Without a header, make_csv_dataset needs column_names.")
        column_names, *others = (next(rows_in(path), []) for path in paths)
        if not column_names or any(other != column_names for other in others):
            raise ValueError(f"Each of {paths} must start with the same header. Or else give column_names.")
    all_names = list(column_names)
    if len(set(all_names)) < len(all_names):
        raise ValueError(
            f"Two columns of {paths[0]} have one name: {all_names}. {_header_fault(all_names, field_delim)}"
        )
    indices = _column_indices(select_columns, all_names)
    names = [all_names[index] for index in indices]
    if label_name is not None and label_name not in names:
        fault = "Select it too." if label_name in all_names else _header_fault(all_names, field_delim)
        raise ValueError(f"The label {label_name!r} is not among the columns of {paths[0]}, {names}. {fault}")
    # In a table of one column, a blank line is a missing value.
    skips_blanks = len(all_names) > 1

    if column_defaults is None:
        sample = list(itertools.islice(itertools.chain(*map(whole_rows_in, paths)), num_rows_for_inference))
        column_defaults = [
            _inferred_default(all_names[i], [row[i] for row in sample if row[i] not in ("", na_value)]) for i in indices
        ]
    if len(column_defaults) != len(names):
        raise ValueError(f"There are {len(column_defaults)} column_defaults for the {len(names)} columns {names}.")
    selected = None if select_columns is None else indices
    parse = _csv_parser(column_defaults, field_delim, use_quote_delim, na_value, select_cols=selected)

    def rows_of(path: Tensor) -> Dataset:
        records = _csv_records(path, compression_type, header=header, quotes=use_quote_delim)
        if skips_blanks:
            records = records.filter(lambda record: core.logical_not(core.regex_full_match(record, " *")))
        return records.map(parse).ignore_errors() if ignore_errors else records

    def by_name(*batch: Tensor) -> Any:
        features = OrderedDict(zip(names, batch if ignore_errors else parse(*batch), strict=True))
        return features if label_name is None else (features, features.pop(label_name))

    table = _files(paths, shuffle, shuffle_seed).interleave(rows_of, num_parallel_reads or 1)
    epochs = _epochs_of(table, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    return epochs.batch(batch_size, drop_remainder=num_epochs is None).map(by_name).prefetch(prefetch_buffer_size)


def make_batched_features_dataset(
    file_pattern: Any,
    batch_size: int,
    features: dict[str, Any],
    reader: Callable[..., Dataset] | None = None,
    label_key: str | None = None,
    reader_args: Sequence[Any] | None = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    shuffle_buffer_size: int = 10000,
    shuffle_seed: int | None = None,
    prefetch_buffer_size: int | None = None,
    reader_num_threads: int | None = None,
    parser_num_threads: int | None = None,
    sloppy_ordering: bool = False,
    drop_final_batch: bool = False,
) -> Dataset:
    from reckon import io

    if label_key is not None and label_key not in features:
        raise ValueError(f"The label {label_key!r} is not among the features {list(features)}.")

    def records_in(path: Tensor) -> Dataset:
        records = (reader or TFRecordDataset)(path, *(reader_args or ()))
        if isinstance(records.element_spec, tuple):
            refuse("A reader that gives keys with its records", "Let it give only the records.")
        return records

    def parse(batch: Tensor) -> Any:
        parsed = io.parse_example(batch, features)
        return parsed if label_key is None else (parsed, parsed.pop(label_key))

    records = _files(_matching_paths(file_pattern), shuffle, shuffle_seed).interleave(
        records_in, reader_num_threads or 1
    )
    epochs = _epochs_of(records, num_epochs, shuffle, shuffle_buffer_size, shuffle_seed)
    batches = epochs.batch(batch_size, drop_remainder=drop_final_batch or num_epochs is None)
    return batches.map(parse, parser_num_threads or AUTOTUNE).prefetch(prefetch_buffer_size)
