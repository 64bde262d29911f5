"""Lab 2, nonparametric densities: each exercise as steps, and each mistake as a changed step."""

import math
from typing import Any

import numpy as np

from labcore.estimators.inputs import FloatArray, Labels
from labcore.homework import Exercise, Steps
from labcore.homework.course import Lab
from labcore.homework.steps import Changes
from labcore.labs import common_hints as common
from labcore.labs import lab2_inputs as inputs
from labcore.language import N_

NO_PRIORS = N_(
    "The priors make no difference to your result: they are left out, or they all come out equal. "
    "A class's prior is np.sum(y == label) / len(y)."
)
NO_2 = N_("The exponent divides by 2h². You left out the 2.")
COUNTED_X = N_("You counted the query point x as a sample. Only the rows of X count: start from 0.")
ONE_H = N_("You divided by h. In d dimensions the window's volume grows as h^d.")
TIMES_V = N_("You multiplied by the volume. / n * V multiplies by V, so write / (n * V).")
ROOT_N = N_("You used the book's h / √n. Here h is the width itself, whatever n is.")
SLIPS_IN_THE_SIZES: dict[str, Changes] = {  # of every estimate that begins with n, d = X.shape
    common.NO_N: dict(n=lambda: 1),
    common.TEN: dict(n=lambda: 10),
    common.D_FOR_N: dict(n=lambda X: X.shape[1]),
    common.N_AND_D: dict(n=lambda X: X.shape[1], d=lambda X: len(X)),
    N_("You divided by n − 1. The estimate is a mean over all n samples."): dict(n=lambda n: n - 1),
    N_("You divided by X.size, which counts all entries. n is len(X)."): dict(n=lambda X: X.size),
    N_("Your d is the number of samples. The number of features is len(x), with a small x."): dict(
        d=lambda X: len(X)
    ),
    N_("Your formula is for one dimension. Take d from the data."): dict(d=lambda: 1),
    N_("Your formula is for two dimensions. Take d from the data."): dict(d=lambda: 2),
    N_("Your formula is for three dimensions. Take d from the data."): dict(d=lambda: 3),
}


def _bin_of(values: Any, edges: FloatArray) -> Any:
    return np.searchsorted(edges[1:-1], values, side="right")


histogram = Steps(
    n=lambda samples: len(samples),
    width=lambda edges: edges[1] - edges[0],
    bin_of_x=lambda x, edges: _bin_of(x, edges) if edges[0] <= x <= edges[-1] else None,
    bins_of_samples=lambda samples, edges: _bin_of(samples, edges),
    k=lambda bins_of_samples, bin_of_x: np.sum(bins_of_samples == bin_of_x),
    p=lambda k, n, width: k / (n * width),
)
HISTOGRAM_DENSITY = Exercise(
    "histogram_density",
    draw=inputs.bins,
    answer=histogram,
    mistakes={
        N_("You left out the division by the bin's width."): dict(width=lambda: 1),
        N_("You divided by the width of all the bins together. Take one bin's."): dict(
            width=lambda edges: edges[-1] - edges[0]
        ),
        N_(
            "There is one bin fewer than there are edges. A bin's width is edges[1] - edges[0]."
        ): dict(width=lambda edges: (edges[-1] - edges[0]) / len(edges)),
        N_("You multiplied by the bin's width. Write count / (n * width)."): dict(
            p=lambda k, n, width: k / n * width
        ),
        N_("That is the count. Divide it by n and by the bin's width."): dict(
            n=lambda: 1, width=lambda: 1
        ),
        common.NO_N: dict(n=lambda: 1),
        common.TEN: dict(n=lambda: 10),
        N_("You divided by the number of edges. n is the number of samples."): dict(
            n=lambda edges: len(edges)
        ),
        N_("You divided by the number of bins. n is the number of samples."): dict(
            n=lambda edges: len(edges) - 1
        ),
        N_("You counted the query point x as a sample. Start the count from 0."): dict(
            k=lambda k: k + 1
        ),
        N_("Your count never gets past 1. Is there an = in the loop where += is needed?"): dict(
            k=lambda k: min(k, 1)
        ),
        N_("You counted the samples of the earlier bins too. Count only those in x's bin."): dict(
            k=lambda bins_of_samples, bin_of_x: np.sum(bins_of_samples <= bin_of_x)
        ),
        N_("You counted the samples of the later bins too. Count only those in x's bin."): dict(
            k=lambda bins_of_samples, bin_of_x: np.sum(bins_of_samples >= bin_of_x)
        ),
        N_(
            "You counted every sample. A sample must be above the left edge and below the right."
        ): dict(k=lambda samples: len(samples)),
        N_(
            "You counted in a window that is centred on x. A histogram's bins stay where they are."
        ): dict(k=lambda x, samples, edges: np.sum(abs(samples - x) <= (edges[1] - edges[0]) / 2)),
        N_("You read the bin to the right of x's own. Bin i lies between edges i and i + 1."): dict(
            bin_of_x=lambda bin_of_x: bin_of_x + 1
        ),
        N_("You read the bin to the left of x's own. Bin i lies between edges i and i + 1."): dict(
            bin_of_x=lambda bin_of_x: bin_of_x - 1
        ),
        N_("You always read the first bin. Find the one that x is in."): dict(bin_of_x=lambda: 0),
        N_("You always read the last bin. Find the one that x is in, and stop there."): dict(
            bin_of_x=lambda edges: len(edges) - 2
        ),
    },
    traps=inputs.HISTOGRAM_DENSITY_TRAPS,
)

gaussian_windows = Steps(
    n=lambda X: len(X),
    d=lambda x: len(x),
    squared_distances=lambda x, X: ((X - x) ** 2).sum(axis=1),
    exponents=lambda squared_distances, h: -squared_distances / (2 * h**2),
    bumps=lambda exponents: np.exp(exponents),
    total=lambda bumps: bumps.sum(),
    constant=lambda d: (2 * np.pi) ** (d / 2),
    V=lambda h, d: h**d,
    p=lambda total, n, constant, V: total / (n * constant * V),
)
PARZEN_GAUSSIAN = Exercise(
    "parzen_gaussian",
    draw=inputs.smooth_window,
    answer=gaussian_windows,
    mistakes={
        **SLIPS_IN_THE_SIZES,
        ROOT_N: dict(h=lambda h, X: h / np.sqrt(len(X))),
        COUNTED_X: dict(X=lambda x, X: np.vstack([X, x])),
        N_("You left out the window's constant, 1 / ((2π)^(d/2) h^d)."): dict(
            constant=lambda: 1, V=lambda: 1
        ),
        N_("You left out the (2π)^(d/2) of the window's constant."): dict(constant=lambda: 1),
        N_("Your constant has √(2π) once. It comes once for each dimension: (2π)^(d/2)."): dict(
            constant=lambda: np.sqrt(2 * np.pi)
        ),
        N_("Your constant has (2π)^d. It should have (2π)^(d/2)."): dict(
            constant=lambda d: (2 * np.pi) ** d
        ),
        N_("** d / 2 halves the power's result. Write ** (d / 2)."): dict(
            constant=lambda d: (2 * np.pi) ** d / 2
        ),
        N_("2 * np.pi ** (d / 2) raises only π. Write (2 * np.pi) ** (d / 2)."): dict(
            constant=lambda d: 2 * np.pi ** (d / 2)
        ),
        N_("You took a ball's volume for the constant. The Gaussian's is (2π)^(d/2) h^d."): dict(
            constant=lambda d: np.pi ** (d / 2) / math.gamma(d / 2 + 1)
        ),
        N_("You left out the h^d of the window's constant."): dict(V=lambda: 1),
        ONE_H: dict(V=lambda h: h),
        N_("You divided by h². In d dimensions the window's volume grows as h^d."): dict(
            V=lambda h: h**2
        ),
        N_("You wrote h * d. A power is h**d."): dict(V=lambda h, d: h * d),
        N_("You multiplied by h^d. Put brackets around everything that you divide by."): dict(
            V=lambda V: 1 / V
        ),
        N_(
            "You multiplied by the window's constant. Put brackets around all that you divide by."
        ): dict(p=lambda total, n, constant, V: total / n * constant * V),
        NO_2: dict(exponents=lambda squared_distances, h: -squared_distances / h**2),
        N_("The exponent divides by 2h². You did not square h."): dict(
            exponents=lambda squared_distances, h: -squared_distances / (2 * h)
        ),
        N_("The exponent divides by 2h². You left out the h²."): dict(
            exponents=lambda squared_distances: -squared_distances / 2
        ),
        N_("/ 2 * h**2 multiplies by h². Write / (2 * h**2)."): dict(
            exponents=lambda squared_distances, h: -squared_distances / 2 * h**2
        ),
        N_("(2 * h)**2 is 4h². Write 2 * h**2."): dict(
            exponents=lambda squared_distances, h: -squared_distances / (2 * h) ** 2
        ),
        N_("The exponent has lost its minus sign."): dict(exponents=lambda exponents: -exponents),
        N_("The exponent needs the squared distance. You did not square it."): dict(
            squared_distances=lambda squared_distances: np.sqrt(squared_distances)
        ),
        N_("You added the differences, and then squared. Square each one first."): dict(
            squared_distances=lambda x, X: (X - x).sum(axis=1) ** 2
        ),
        N_("You got one distance for the whole table. Each row needs its own: axis=1."): dict(
            squared_distances=lambda x, X: np.sum((X - x) ** 2)
        ),
        N_("You summed down the columns. A distance sums along its row: axis=1."): dict(
            squared_distances=lambda x, X: ((X - x) ** 2).sum(axis=0)
        ),
        N_("Each coordinate got a bump of its own. Sum the squares of a row before np.exp."): dict(
            squared_distances=lambda x, X: (X - x) ** 2
        ),
        N_("You did not add up the samples' bumps. Return one number."): dict(
            total=lambda bumps: bumps
        ),
        N_("You divided by n twice: a mean has divided by n already."): dict(
            total=lambda bumps: bumps.mean()
        ),
        common.LAST_ROW: dict(total=lambda bumps: bumps[-1]),
        common.FIRST_ROW: dict(total=lambda bumps: bumps[0]),
        common.SKIPS_FIRST: dict(total=lambda bumps: bumps[1:].sum()),
    },
    traps=inputs.PARZEN_GAUSSIAN_TRAPS,
)

cube_window = Steps(
    n=lambda X: len(X),
    d=lambda x: len(x),
    gaps=lambda x, X: np.abs(X - x),
    half_edge=lambda h: h / 2,
    inside=lambda gaps, half_edge: np.all(gaps <= half_edge, axis=1),
    k=lambda inside: inside.sum(),
    V=lambda h, d: h**d,
    p=lambda k, n, V: k / (n * V),
)
PARZEN_HYPERCUBE = Exercise(
    "parzen_hypercube",
    draw=inputs.cube_window,
    answer=cube_window,
    mistakes={
        **SLIPS_IN_THE_SIZES,
        ROOT_N: dict(h=lambda h, X: h / np.sqrt(len(X))),
        N_("Your cube has edge 2h. Its edge should be h, so it reaches h/2 each way."): dict(
            h=lambda h: 2 * h
        ),
        N_("Your cube reaches h each way from x. Its edge is h, so it reaches h/2."): dict(
            half_edge=lambda h: h
        ),
        N_(
            "You compared the gaps with 1/2. Divide them by h first, or compare them with h/2."
        ): dict(half_edge=lambda: 0.5),
        N_("You left out the absolute value, so far samples on one side count."): dict(
            gaps=lambda x, X: X - x
        ),
        N_("You left out the absolute value of x − X, so far samples on one side count."): dict(
            gaps=lambda x, X: x - X
        ),
        N_("You counted in a ball. A cube tests each coordinate by itself."): dict(
            inside=lambda gaps, half_edge: np.linalg.norm(gaps, axis=1) <= half_edge
        ),
        N_("You counted close coordinates. Count the rows in which all are close."): dict(
            inside=lambda gaps, half_edge: gaps <= half_edge
        ),
        N_("You counted a sample if any coordinate is close. All of them must be."): dict(
            inside=lambda gaps, half_edge: np.any(gaps <= half_edge, axis=1)
        ),
        N_("You tested down the columns. A sample is a row, so use axis=1."): dict(
            inside=lambda gaps, half_edge: np.all(gaps <= half_edge, axis=0)
        ),
        N_("Only the first coordinate is tested. All of them must be close."): dict(
            inside=lambda gaps, half_edge: gaps[:, 0] <= half_edge
        ),
        N_("Only the last coordinate decides. One far coordinate must put a sample outside."): dict(
            inside=lambda gaps, half_edge: gaps[:, -1] <= half_edge
        ),
        N_("You counted the samples outside the cube."): dict(k=lambda inside: np.sum(~inside)),
        N_("You counted every sample. len() counts the False entries too, so use np.sum."): dict(
            k=lambda inside: len(inside)
        ),
        N_("After the first sample outside the cube, no other is counted."): dict(
            k=lambda inside: inside.cumprod().sum()
        ),
        N_("Your count never gets past 1. Is there an = in the loop where += is needed?"): dict(
            k=lambda k: min(k, 1)
        ),
        COUNTED_X: dict(k=lambda k: k + 1),
        N_("You took r^d, with r = h/2, for the cube's volume. It is (2r)^d = h^d."): dict(
            V=lambda h, d: (h / 2) ** d
        ),
        N_("You left out the division by the cube's volume, h^d."): dict(V=lambda: 1),
        N_("You wrote h * d. A power is h**d."): dict(V=lambda h, d: h * d),
        TIMES_V: dict(p=lambda k, n, V: k / n * V),
        N_("(n * h)**d raises n too. Write n * h**d."): dict(p=lambda k, n, h, d: k / (n * h) ** d),
    },
    traps=inputs.PARZEN_HYPERCUBE_TRAPS,
)

growing_ball = Steps(
    n=lambda X: len(X),
    d=lambda x: len(x),
    distances=lambda x, X: np.linalg.norm(X - x, axis=1),
    sorted_distances=lambda distances: np.sort(distances),
    r=lambda sorted_distances, k: sorted_distances[k - 1],
    unit_ball=lambda d: np.pi ** (d / 2) / math.gamma(d / 2 + 1),
    V=lambda unit_ball, r, d: unit_ball * r**d,
    p=lambda k, n, V: k / (n * V),
)
KNN_DENSITY = Exercise(
    "knn_density",
    draw=inputs.neighbours,
    answer=growing_ball,
    mistakes={
        **SLIPS_IN_THE_SIZES,
        N_("Your radius is a squared distance. Take its square root."): dict(
            distances=lambda distances: distances**2
        ),
        common.MANHATTAN: dict(distances=lambda x, X: np.abs(X - x).sum(axis=1)),
        N_("You used Chebyshev distance and a cube. This exercise is Euclidean."): dict(
            distances=lambda x, X: np.abs(X - x).max(axis=1), unit_ball=lambda d: 2**d
        ),
        N_("You summed down the columns. A distance sums along its row: axis=1."): dict(
            distances=lambda x, X: np.linalg.norm(X - x, axis=0)
        ),
        N_("You got one distance for the whole table. Each row needs its own: axis=1."): dict(
            distances=lambda x, X: np.full(len(X), np.linalg.norm(X - x))
        ),
        N_("You took the k-th row of X. Sort the distances first."): dict(
            sorted_distances=lambda distances: distances
        ),
        N_("You sorted from the farthest. The nearest comes first."): dict(
            sorted_distances=lambda sorted_distances: sorted_distances[::-1]
        ),
        N_("np.argsort gives places, not distances. Use np.sort."): dict(
            sorted_distances=lambda distances: np.argsort(distances)
        ),
        inputs.EQUALLY_FAR: dict(
            sorted_distances=lambda distances: np.resize(np.unique(distances), len(distances))
        ),
        N_("Your ball holds k − 1 neighbours: you counted the query point x as a sample."): dict(
            r=lambda sorted_distances, k: sorted_distances[k - 2]
        ),
        N_("Your ball reaches neighbour k + 1. Python counts from 0: the k-th is at k − 1."): dict(
            r=lambda sorted_distances, k: sorted_distances[k]
        ),
        N_("You averaged the k distances. The radius is the k-th alone."): dict(
            r=lambda sorted_distances, k: sorted_distances[:k].mean()
        ),
        N_("Your ball reaches only the nearest sample. It should reach the k-th."): dict(
            r=lambda sorted_distances: sorted_distances[0]
        ),
        N_("You took r^d for the volume. A ball's is π^(d/2) r^d / Γ(d/2 + 1)."): dict(
            unit_ball=lambda: 1
        ),
        N_("You took a cube's volume, (2r)^d. Euclidean distance reaches a ball."): dict(
            unit_ball=lambda d: 2**d
        ),
        N_("Your volume is πr^d, which is right only for d = 2."): dict(unit_ball=lambda: np.pi),
        N_("Your volume is (4/3)πr^d, which is right only for d = 3."): dict(
            unit_ball=lambda: 4 / 3 * np.pi
        ),
        N_("** d / 2 halves the power's result. Write ** (d / 2)."): dict(
            unit_ball=lambda d: np.pi**d / 2 / math.gamma(d / 2 + 1)
        ),
        N_("You divided by Γ(d/2). It should be Γ(d/2 + 1)."): dict(
            unit_ball=lambda d: np.pi ** (d / 2) / math.gamma(d / 2)
        ),
        N_("You divided by Γ(d/2) + 1. The + 1 belongs inside the brackets."): dict(
            unit_ball=lambda d: np.pi ** (d / 2) / (math.gamma(d / 2) + 1)
        ),
        N_("You left out the division by Γ(d/2 + 1)."): dict(unit_ball=lambda d: np.pi ** (d / 2)),
        N_("You multiplied by Γ(d/2 + 1). Divide by it."): dict(
            unit_ball=lambda d: np.pi ** (d / 2) * math.gamma(d / 2 + 1)
        ),
        N_("Your volume has r where it needs r^d."): dict(V=lambda unit_ball, r: unit_ball * r),
        N_("Your volume has r² where it needs r^d."): dict(V=lambda unit_ball, r: unit_ball * r**2),
        N_("You put k − 1 on top. The estimate is k / (nV)."): dict(
            p=lambda k, n, V: (k - 1) / (n * V)
        ),
        N_("You left out the k of k / (nV)."): dict(p=lambda n, V: 1 / (n * V)),
        TIMES_V: dict(p=lambda k, n, V: k / n * V),
    },
    traps=inputs.KNN_DENSITY_TRAPS,
)

decision = Steps(
    products=lambda densities, priors: densities * priors,
    index=lambda products: int(products.argmax()),
)
BAYES_DECIDE = Exercise(
    "bayes_decide",
    draw=inputs.densities_and_priors,
    answer=decision,
    mistakes={
        N_("You ignored the priors."): dict(products=lambda densities: densities),
        N_("You ignored the densities."): dict(products=lambda priors: priors),
        N_("You added prior and density. Multiply them."): dict(
            products=lambda densities, priors: densities + priors
        ),
        N_("You divided by the priors. Multiply by them."): dict(
            products=lambda densities, priors: densities / priors
        ),
        N_("Multiply each density by its prior, once."): dict(
            products=lambda densities, priors: densities * priors**2
        ),
        N_("Multiply each prior by its density, once."): dict(
            products=lambda densities, priors: densities**2 * priors
        ),
        N_("Only the first two classes are compared. There may be more."): dict(
            products=lambda products: products[:2]
        ),
        N_("You chose the smallest product. Choose the largest."): dict(
            index=lambda products: products.argmin()
        ),
        N_("You counted the classes from 1. Return an index, which counts from 0."): dict(
            index=lambda index: index + 1
        ),
        N_("That is the largest product. Return its index."): dict(
            index=lambda products: products.max()
        ),
        N_("That is the largest posterior. Return its index."): dict(
            index=lambda products: products.max() / products.sum()
        ),
        N_(
            "The last class always wins. When you find a better one, update the best value too."
        ): dict(index=lambda products: len(products) - 1),
        N_("Each class is compared only with the first. Update the best value in the loop."): dict(
            index=lambda products: np.flatnonzero(products >= products[0])[-1]
        ),
    },
    traps=inputs.BAYES_DECIDE_TRAPS,
)


# The experiment


def _by_class(x: FloatArray, X: FloatArray, y: Labels, h: float) -> FloatArray:
    return np.array([gaussian_windows(x=x, X=X[y == label], h=h) for label in np.unique(y)])


classification = Steps(
    labels=lambda y: np.unique(y),
    priors=lambda y, labels: np.array([np.mean(y == label) for label in labels]),
    densities=lambda x, X, y, h: _by_class(x, X, y, h),
    products=lambda priors, densities: priors * densities,
    index=lambda products: products.argmax(),
    label=lambda labels, index: labels[index],
)
PARZEN_CLASSIFY = Exercise(
    "parzen_classify",
    draw=inputs.point_to_classify,
    answer=classification,
    mistakes={
        NO_PRIORS: dict(priors=lambda labels: np.ones(len(labels))),
        N_(
            "The priors count twice. A class's density is the mean of its windows, not their sum."
        ): dict(priors=lambda priors: priors**2),
        N_("You added prior and density. Multiply them."): dict(
            products=lambda priors, densities: priors + densities
        ),
        N_(
            "You used all of X for every class, so only the priors decide. Use X[y == label]."
        ): dict(densities=lambda: 1),
        N_(
            "You took the class of the nearest sample. All the samples count, by their windows."
        ): dict(label=lambda x, X, y: y[np.linalg.norm(X - x, axis=1).argmin()]),
        N_("The last class always wins. Start the sum from 0 again for each class."): dict(
            products=lambda products: products.cumsum()
        ),
        N_(
            "The last class always wins. When you find a better one, update the best value too."
        ): dict(index=lambda labels: len(labels) - 1),
        N_("The first class always wins. Does each class get a score of its own?"): dict(
            index=lambda: 0
        ),
        N_("You chose the smallest product. Choose the largest."): dict(
            index=lambda products: products.argmin()
        ),
        common.LABELS_PLACE: dict(label=lambda index: index),
        N_("y[index] is the label of a row. The index counts the classes in np.unique(y)."): dict(
            label=lambda y, index: y[index]
        ),
        N_("That is the largest product. Return the label that has it."): dict(
            label=lambda products: products.max()
        ),
        N_("You used h = 1, whatever h is given."): dict(h=lambda: 1),
        NO_2: dict(h=lambda h: h / np.sqrt(2)),
        ROOT_N: dict(h=lambda h, X: h / np.sqrt(len(X))),
    },
    traps=inputs.PARZEN_CLASSIFY_TRAPS,
)

choice_of_h = Steps(
    # For each width and each row: prior × density of each class, from all the other rows.
    _products=lambda X, y, widths: np.array(
        [inputs.class_scores(X, X, y, h, hold_out=True) for h in widths]
    ),
    predictions=lambda _products, y: np.unique(y)[_products.argmax(axis=2)],
    rows_right=lambda predictions, y: np.sum(predictions == y, axis=1),
    best_places=lambda rows_right: np.flatnonzero(rows_right == rows_right.max()),
    place=lambda best_places: best_places[-1],
    h=lambda widths, place: widths[place],
)
BEST_H = Exercise(
    "best_h",
    draw=inputs.table_and_widths,
    answer=choice_of_h,
    mistakes={
        common.NOT_HELD_OUT: dict(
            _products=lambda X, y, widths: np.array(
                [inputs.class_scores(X, X, y, h) for h in widths]
            )
        ),
        NO_PRIORS: dict(_products=lambda _products, y: _products / _other_rows_by_class(y)),
        N_("You chose the width with the most errors."): dict(
            rows_right=lambda rows_right: -rows_right
        ),
        common.LAST_ROW: dict(rows_right=lambda predictions, y: 1 * (predictions[:, -1] == y[-1])),
        N_("Of equally good widths you took the smallest. Take the largest."): dict(
            place=lambda best_places: best_places[0]
        ),
        N_("You always return the last width. Reset the count for each h; keep the best."): dict(
            place=lambda widths: len(widths) - 1
        ),
        N_(
            "You always return the first width. Is each row really left out? Is each h tried?"
        ): dict(place=lambda: 0),
        N_("That is a place in widths. Return the width itself."): dict(h=lambda place: place),
        N_("That is the best score. Return the width that has it."): dict(
            h=lambda rows_right: rows_right.max()
        ),
        N_("That is the best accuracy. Return the width that has it."): dict(
            h=lambda rows_right, y: rows_right.max() / len(y)
        ),
    },
    traps=inputs.BEST_H_TRAPS,
)


def _other_rows_by_class(y: Labels) -> Any:
    """Return, for each row, how many of the other rows each class has."""
    labels, counts = np.unique(y, return_counts=True)
    return counts - (y[:, None] == labels)


LAB = Lab(
    number=2,
    notebooks={"en": "02_nonparametric_density.ipynb", "zh": "zh/02_非参数密度估计.ipynb"},
    in_the_lesson=[HISTOGRAM_DENSITY, PARZEN_GAUSSIAN, PARZEN_HYPERCUBE, KNN_DENSITY, BAYES_DECIDE],
    in_the_experiment=[PARZEN_CLASSIFY, BEST_H],
    sample=inputs.draw_own_sample,
)
