"""Model solutions. Each function's source replaces its blank in the solved notebooks."""

import math

import numpy as np


def mle_mean(X):
    return X.sum(axis=0) / len(X)


def mle_covariance(X):
    deviations = X - mle_mean(X)
    return deviations.T @ deviations / len(X)


def separable_covariance(X):
    return np.diag(X.var(axis=0))


def gaussian_log_density(x, mean, covariance):
    squared = (x - mean) @ np.linalg.solve(covariance, x - mean)
    return -(len(x) * np.log(2 * np.pi) + np.linalg.slogdet(covariance)[1] + squared) / 2


def histogram_density(x, samples, edges):
    if not edges[0] <= x <= edges[-1]:
        return 0.0
    bins = np.searchsorted(edges[1:-1], samples, side="right")
    count = np.sum(bins == np.searchsorted(edges[1:-1], x, side="right"))
    return count / (len(samples) * (edges[1] - edges[0]))


def parzen_gaussian(x, X, h):
    n, d = X.shape
    squared = ((X - x) ** 2).sum(axis=1)
    return np.exp(-squared / (2 * h**2)).sum() / (n * (2 * np.pi) ** (d / 2) * h**d)


def parzen_hypercube(x, X, h):
    n, d = X.shape
    count = (np.abs(X - x) <= h / 2).all(axis=1).sum()
    return count / (n * h**d)


def knn_density(x, X, k):
    n, d = X.shape
    r = np.sort(np.linalg.norm(X - x, axis=1))[k - 1]
    volume = np.pi ** (d / 2) * r**d / math.gamma(d / 2 + 1)
    return k / (n * volume)


def bayes_decide(densities, priors):
    return np.argmax(densities * priors)


def minmax_scale(X, X_train):
    low, width = X_train.min(axis=0), np.ptp(X_train, axis=0)
    return (X - low) / np.where(width > 0, width, np.inf)


def mahalanobis(a, b, covariance):
    return np.sqrt((a - b) @ np.linalg.inv(covariance) @ (a - b))


def knn_predict(x, X, y, k):
    distances = np.linalg.norm(X - x, axis=1)
    nearest = np.argsort(distances)[:k]
    near = distances[nearest]
    weights = np.ones(k) if k == 1 or near.sum() == 0 else 1 - near / near.sum()
    labels = np.unique(y)
    return labels[np.argmax([weights[y[nearest] == label].sum() for label in labels])]


def leave_one_out_accuracy(X, y, k):
    right = 0
    for row in range(len(X)):
        others = np.arange(len(X)) != row
        scaled = minmax_scale(X, X[others])
        right += knn_predict(scaled[row], scaled[others], y[others], k) == y[row]
    return right / len(X)


def compare_models(X_train, X_test):
    mean, scores = mle_mean(X_train), []
    for covariance in (mle_covariance(X_train), separable_covariance(X_train)):
        scores.append(np.mean([gaussian_log_density(x, mean, covariance) for x in X_test]))
    return scores


def parzen_classify(x, X, y, h):
    labels = np.unique(y)
    densities = np.array([parzen_gaussian(x, X[y == label], h) for label in labels])
    priors = np.array([np.mean(y == label) for label in labels])
    return labels[bayes_decide(densities, priors)]


def best_h(X, y, widths):
    scores = []
    for h in widths:
        right = 0
        for row in range(len(X)):
            others = np.arange(len(X)) != row
            right += parzen_classify(X[row], X[others], y[others], h) == y[row]
        scores.append((right, h))
    return max(scores)[1]


def sensitivity_specificity(y_true, y_predicted, positive):
    ill = y_true == positive
    return np.mean(y_predicted[ill] == positive), np.mean(y_predicted[~ill] != positive)


def best_k(X, y, ks, positive):
    results = []
    for k in ks:
        found = []
        for row in range(len(X)):
            others = np.arange(len(X)) != row
            scaled = minmax_scale(X, X[others])
            found.append(knn_predict(scaled[row], scaled[others], y[others], k))
        results.append((k, *sensitivity_specificity(y, np.array(found), positive)))
    return max(results, key=lambda result: result[1] + result[2])
