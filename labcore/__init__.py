"""Density estimation and classification, written to be read."""

import sys

if sys.hexversion < 0x30B0000:  # a handout runs on whatever Python is there
    raise ImportError(
        "labcore needs Python 3.11 or later: install it, and use the starter beside this notebook. "
        "labcore 需要 Python 3.11 或更高版本：请安装后使用笔记本旁边的启动脚本。"
    )

from labcore.estimators.bandwidth import likelihood_bandwidth, silverman_bandwidth
from labcore.estimators.bayes import BayesClassifier
from labcore.estimators.evaluation import leave_one_out, leave_one_out_by_k
from labcore.estimators.gaussian import Gaussian
from labcore.estimators.histogram import Histogram
from labcore.estimators.knn_classifier import KNNClassifier
from labcore.estimators.knn_density import KNNDensity
from labcore.estimators.parzen import Parzen
from labcore.estimators.scaling import MinMaxScaler
from labcore.language import set_language
from labcore.result_table import ResultTable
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
    "ResultTable",
    "describe_table",
    "leave_one_out",
    "leave_one_out_by_k",
    "likelihood_bandwidth",
    "load",
    "read_cases",
    "read_table",
    "save_table",
    "set_language",
    "silverman_bandwidth",
]
