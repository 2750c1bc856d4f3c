"""The tables on which inferred jobs are compared with scikit-learn. In each, the label is the field "label"."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from sklearn import datasets

CENSUS_FIELDS = (
    "age,workclass,fnlwgt,education,education_num,marital_status,occupation,relationship,race,sex,capital_gain,"
    "capital_loss,hours_per_week,native_country,label"
)
CLICK_FIELDS = ["label", *(f"I{i}" for i in range(1, 14)), *(f"C{i}" for i in range(1, 27))]


@dataclass(frozen=True)
class Table:
    name: str
    rows: pd.DataFrame
    is_regression: bool = False
    test_rows: int = 0
    """So many of the last rows are the table's own test set. With 0, it is split at random."""


def shipped() -> Iterator[Table]:
    for name in ("iris", "wine", "breast_cancer", "digits", "diabetes"):
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "label"})
        yield Table(name, frame, is_regression=name == "diabetes")


def generated(clicks: Path) -> Iterator[Table]:
    def frame(features: object, labels: object) -> pd.DataFrame:
        return pd.DataFrame(features).add_prefix("x").assign(label=labels)

    yield Table("make_friedman1", frame(*datasets.make_friedman1(20_000, noise=1, random_state=1)), is_regression=True)
    yield Table("make_hastie_10_2", frame(*datasets.make_hastie_10_2(12_000, random_state=1)))
    yield Table("click log", pd.read_csv(clicks, sep="\t", names=CLICK_FIELDS))


def real(folder: Path) -> Iterator[Table]:
    """Those whose files are in the folder."""

    def read(pattern: str, **options: object) -> pd.DataFrame:
        paths = sorted(folder.glob(pattern), reverse=True)
        if not paths:
            raise FileNotFoundError(pattern)
        return pd.concat([pd.read_csv(path, na_values="?", **options) for path in paths], ignore_index=True)

    def numbered(pattern: str, **options: object) -> pd.DataFrame:
        frame = read(pattern, header=None, **options).add_prefix("x")
        return frame.rename(columns={frame.columns[-1]: "label"}).dropna(subset="label")

    def census() -> Table:
        text = "".join((folder / "census" / name).read_text() for name in ("adult.data", "adult.test"))
        text = f"{CENSUS_FIELDS}\n{text}".replace("K.\n", "K\n")
        frame = pd.read_csv(io.StringIO(text), skipinitialspace=True, na_values="?", comment="|")
        return Table("census", frame, test_rows=16_281)

    def airline() -> Table:
        frame = read("timeseries/airline-passengers.csv", parse_dates=["Month"])
        return Table("airline", frame.rename(columns={"Passengers": "label"}), is_regression=True)

    for make in (
        census,
        lambda: Table("criteo", read("criteo/train.csv", sep="\t", names=CLICK_FIELDS)),
        lambda: Table("criteo sample", read("criteo/train_sample_4K.csv").rename(columns={"Label": "label"})),
        lambda: Table("taxi", taxi_trips(folder / "tf-files/gzip/data_tfrecord-00001-of-00002.gz")),
        lambda: Table("classification-valid", numbered("tf-files/example/classification-valid.csv")),
        lambda: Table("boston", numbered("boston/boston_t*.csv", skiprows=1), is_regression=True),
        lambda: Table("autos", numbered("autos/imports-85.data"), is_regression=True),
        lambda: Table("period_trend", numbered("timeseries/period_trend.csv"), is_regression=True),
        lambda: Table("multivariate_periods", numbered("timeseries/multivariate_periods.csv"), is_regression=True),
        airline,
    ):
        try:
            yield make()
        except FileNotFoundError:
            continue


def taxi_trips(path: Path) -> pd.DataFrame:
    """The label is whether the tip was over a fifth of the fare."""
    if not path.is_file():
        raise FileNotFoundError(path)
    import tensorflow as tf

    trips = []
    for record in tf.data.TFRecordDataset(str(path), "GZIP").as_numpy_iterator():
        features = tf.train.Example.FromString(record).features.feature
        values = {name: getattr(f, kind).value for name, f in features.items() if (kind := f.WhichOneof("kind"))}
        trips.append({name: v[0].decode() if isinstance(v[0], bytes) else v[0] for name, v in values.items() if v})
    frame = pd.DataFrame(trips).sort_index(axis=1)
    return frame.assign(label=(frame.pop("tips") > 0.2 * frame["fare"]).astype(int))
