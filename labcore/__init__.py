"""Density estimation and classification, written to be read."""

from labcore.estimators.bandwidth import likelihood_bandwidth, silverman_bandwidth
from labcore.estimators.bayes import BayesClassifier
from labcore.estimators.evaluation import leave_one_out, leave_one_out_by_k
from labcore.estimators.gaussian import Gaussian
from labcore.estimators.histogram import Histogram
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.knn_density import KNNDensity
from labcore.estimators.parzen import Parzen
from labcore.estimators.scaling import MinMaxScaler
from labcore.tables.read import describe_table, load, read_cases, read_table
from labcore.tables.save import save_table

__all__ = [
    "BayesClassifier",
    "Gaussian",
    "Histogram",
    "KNNClassifier",
    "KNNDensity",
    "MinMaxScaler",
    "Parzen",
    "describe_table",
    "leave_one_out",
    "leave_one_out_by_k",
    "likelihood_bandwidth",
    "load",
    "read_cases",
    "read_table",
    "save_table",
    "silverman_bandwidth",
]
