"""Algorithms that go wrong in each way."""

import os
import time
from pathlib import Path

import numpy as np

import camels
from camels.recommenders.algorithm import NotApplicableError


def mean(training, log=None, pause=0):
    if log:
        with Path(log).open("a") as file:
            file.write(f"{os.getpid()} {os.getppid()}\n")
    time.sleep(pause)
    data = training.data
    return camels.Fit(camels.Factors.biases(data.values.mean(), np.zeros(data.n_users), np.zeros(data.n_items)))


def spin(training):
    while True:
        pass


def hog(training):
    held = np.ones(2**26)
    time.sleep(60)
    return held


def die(training):
    os._exit(9)


def diverge(training):
    data = training.data
    return camels.Fit(camels.Factors.biases(3, np.full(data.n_users, np.nan), np.zeros(data.n_items)))


def decline(training):
    raise NotApplicableError("not for this data")


def chatter(training):
    os.write(1, b"progress\n")
    return mean(training)


def entry(function, label=None, **settings):
    return camels.Algorithm(f"test.{label or function.__name__}", ("rating",), function, settings)
