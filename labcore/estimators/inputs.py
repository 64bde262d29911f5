"""Turn what callers pass into clean arrays, or say what is wrong with it."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labcore.language import bad_input, tr

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]
Labels = NDArray[Any]
Data = Any  # a list, an array, a DataFrame, a Series or a dict

ROUNDING = 1e-12  # two results this close, relative to their size, count as equal
SMALLEST, LARGEST = 1e-150, 1e150  # the square of anything beyond these does not fit a float


@contextmanager
def prefix_errors(subject: str) -> Iterator[None]:
    """Put `subject`, such as a class or a file, before the message of any ValueError raised."""
    try:
        yield
    except ValueError as error:
        raise ValueError(tr("{what}: {value}", what=subject, value=error)) from None


def check_whole_number(name: str, value: object) -> None:
    """Raise ValueError unless the value is a whole number, 1 or more."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        problem = tr("{name} must be a whole number, 1 or more", name=name)
        raise ValueError(f"{problem}: {name}={value!r}")


def check_number(lowest: float, name: str, value: object) -> None:
    """Raise ValueError unless the value is a number from `lowest` to LARGEST."""
    if not isinstance(value, Real) or not lowest <= float(value) <= LARGEST:
        problem = tr("must be a positive number") if lowest else tr("must be a non-negative number")
        raise ValueError(f"{name} {problem} ({lowest:g} … {LARGEST:g}): {name}={value!r}")


def check_choice(options: Collection[str], name: str, value: object) -> None:
    """Raise ValueError unless the value is one of the options."""
    if not isinstance(value, str) or value not in options:
        problem = tr("{name} must be one of {options}", name=name, options=list(options))
        raise ValueError(f"{problem}: {name}={value!r}")


def check_enough_samples(k: int, n: int) -> None:
    """Raise ValueError if k neighbours cannot be chosen from n samples."""
    if k > n:
        raise bad_input("k={k} is more than the {n} samples to choose neighbours from", k=k, n=n)


def as_numbers(name: str, data: Data) -> FloatArray:
    """Return a float copy of `data`, so that changing one array never changes the other."""
    try:
        given = np.asarray(data)
        if given.dtype.kind in "cmM" or np.ma.is_masked(data):
            raise TypeError(tr("it has complex, date or masked values"))
        array = np.array(given, dtype=float, order="F")
    except (TypeError, ValueError, OverflowError) as error:
        problem = tr("{name} must hold only numbers, in equal rows", name=name)
        raise ValueError(f"{problem}: {error}") from None
    if array.ndim > 2:
        problem = tr("{name} must have one row for each point", name=name)
        raise ValueError(f"{problem}: shape {array.shape}")
    usable = np.abs(array) <= LARGEST
    if not usable.all():
        index = np.argwhere(~np.atleast_1d(usable))[0].tolist()
        problem = tr(
            "values must be finite (no NaN or infinity), and at most {size:g}", size=LARGEST
        )
        raise ValueError(f"{name}{index} = {array[~usable][0]}: {problem}")
    return array


def as_samples(X: Data) -> FloatArray:
    """Return X as an array of shape (n, d). A flat X is read as n samples of one feature."""
    samples = as_numbers("X", X)
    if samples.size == 0:
        raise ValueError(tr("X is empty: it has no rows or no features") + f" {samples.shape}")
    if samples.ndim < 2:
        samples = samples.reshape(-1, 1)
    spread = samples.max(axis=0) - samples.min(axis=0)
    tiny = spread[(spread > 0) & (spread < SMALLEST)]
    if tiny.size:
        raise bad_input("a feature of X spans only {span:g}: use smaller units", span=tiny[0])
    return samples


def column_names(X: Data) -> list[Any] | None:
    """Return the column names of a DataFrame, or None if X has no named columns."""
    if not hasattr(X, "columns"):
        return None
    names: list[Any] = X.columns.tolist()
    if len(set(names)) < len(names):
        raise bad_input("X has two columns with the same name: {names}", names=names)
    return names


def as_points(points: Data, dimension: int, names: list[Any] | None) -> FloatArray:
    """Return the points as an array of shape (m, d).

    A flat list is read as one point. If there is only one feature, it is read as m points.
    """
    if names is not None and hasattr(points, "keys"):
        points = _select_features(points, names)
    elif isinstance(points, Mapping):
        raise bad_input("points has names, but the model was fitted on columns without names")
    array = as_numbers("points", points)
    if array.ndim < 2:
        array = array.reshape((-1, 1) if dimension == 1 else (1, -1))
    if array.shape[1] != dimension:
        problem = tr("points has {given} features, but the model was fitted on {d}")
        raise ValueError(problem.format(given=array.shape[1], d=dimension))
    return array


def _select_features(points: Data, names: list[Any]) -> Data:
    """Pick the model's features out of a DataFrame, a Series or a dict."""
    keys = list(points.keys())
    if keys == names and not isinstance(points, Mapping):
        return points
    matches = [_keys_for(name, keys) for name in names]
    missing = [name for name, found in zip(names, matches, strict=True) if len(found) != 1]
    if not missing:
        columns = [as_numbers(f"points[{key!r}]", points[key]).ravel() for (key,) in matches]
        if len({len(column) for column in columns}) > 1:
            raise bad_input("points must have the same number of values for each feature")
        return np.column_stack(columns)
    unnamed = keys == list(range(len(keys)))
    one_column = len(names) == 1 and getattr(points, "ndim", 0) == 1
    if one_column and isinstance(points.name, str) and points.name != names[0]:
        problem = tr("points is the column {given!r}, but the model is of {name!r}")
        raise ValueError(problem.format(given=points.name, name=names[0]))
    if (unnamed or one_column) and not isinstance(points, Mapping):
        return points
    problem = tr("points needs one value named each of {missing}; its names are {names}")
    raise ValueError(problem.format(missing=missing, names=keys))


def _keys_for(name: Any, keys: list[Any]) -> list[Any]:
    """Return the keys that equal the name. If none does, ignore upper and lower case."""
    exact = [key for key in keys if key == name]
    if exact:
        return exact
    return [key for key in keys if str(key).casefold() == str(name).casefold()]


def check_same_order(X: Data, y: Data) -> None:
    """Raise ValueError if pandas objects X and y have the same ids in different orders.

    Rows are paired with labels by position, so they would get the wrong labels.
    """
    indexed = hasattr(X, "iloc") and hasattr(y, "iloc")
    if indexed and not X.index.equals(y.index) and set(X.index) == set(y.index):
        raise bad_input(
            "X and y have the same ids in different orders. Pass y.loc[X.index] to pair them "
            "by id, or y.to_numpy() to pair them by position."
        )


def as_labels(y: Data, n: int) -> tuple[Labels, IntArray]:
    """Return the sorted classes, and for each row the index of its class among them."""
    labels = np.asarray(y)
    if labels.shape not in ((n,), (n, 1)):
        problem = tr("y must have one label for each of {n} rows", n=n)
        raise ValueError(f"{problem}: shape {labels.shape}")
    # Read y itself, because np.asarray turns ["a", nan] into two strings.
    values = (np.array(y, object) if labels.dtype.kind == "U" else labels).ravel().tolist()
    distinct = set(values)
    for label in distinct:
        if label is None or (isinstance(label, float) and not math.isfinite(label)):
            raise bad_input("y has a missing label: {label}", label=label)
    try:
        classes = sorted(distinct)
    except TypeError:
        problem = tr("y has missing labels, or mixes numbers and text")
        raise ValueError(f"{problem}: {distinct}") from None
    code_of = {label: code for code, label in enumerate(classes)}
    return np.array(classes, labels.dtype), np.array([code_of[label] for label in values])
