"""Slow and plain selection to compare with, and data to run it on. Data are samples × variables."""

import subprocess
from math import comb, log
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from pyggm.selection import SelectionSettings, select


def unit_rows(data):
    rows = (data - data.mean(axis=0)).T
    return np.ascontiguousarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def selected(data, required=None, forbidden=None, client=None, engine="native", **settings):
    pairs = {"required": required, "forbidden": forbidden}
    pairs = {name: csr_array(matrix) for name, matrix in pairs.items() if matrix is not None}
    settings = SelectionSettings(engine=engine, **settings)
    return select(unit_rows(data), len(data), settings, client=client, **pairs)


def graph(data, **options):
    return selected(data, **options).adjacency.toarray()


def expression(n, p, seed=0):
    """Three shared factors, and each variable leaning on two earlier ones."""
    rng = np.random.default_rng(seed)
    data = rng.standard_normal((n, p)) + rng.standard_normal((n, 3)) @ rng.standard_normal((3, p))
    for j in range(2, p):
        data[:, j] += data[:, rng.choice(j, 2, replace=False)] @ rng.uniform(-0.8, 0.8, 2)
    return data


def random_pairs(p, density, seed):
    upper = np.triu(np.random.default_rng(seed).random((p, p)) < density, 1)
    return upper | upper.T


def residual(rows, i, predictors):
    x = rows[list(predictors)].T
    return rows[i] - x @ np.linalg.lstsq(x, rows[i], rcond=None)[0]


def ebic(rows, i, picks, gamma=1.0, given=(), barred=()):
    nu, k = rows.shape[1] - len(given), len(picks)
    rss = np.sum(residual(rows, i, [*given, *picks]) ** 2)
    return nu * log(rss) + k * log(nu) + 2 * gamma * log(comb(len(rows) - 1 - len(given) - len(barred), k))


def greedy_path(rows, i, steps, given=(), barred=()):
    """The picks after each step."""
    path, free = [], sorted(set(range(len(rows))) - {i, *given, *barred})
    picks = []
    for _ in range(min(steps, len(free))):
        picks = [*picks, free.pop(np.abs(rows[free] @ residual(rows, i, [*given, *picks])).argmax())]
        path.append(picks)
    return path


def plain_lars_paths(data, kind, steps, folder, first=None):
    np.savetxt(folder / "data.txt", data)
    script, count = Path(__file__).with_name("plain_lars.R"), first or data.shape[1]
    command = ["Rscript", script, folder / "data.txt", kind, str(steps), str(count)]
    paths = [[] for _ in range(count)]
    for line in subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines():
        variable, *picks = map(int, line.split())
        paths[variable].append(picks)
    return paths


def best_on_path(path, criterion, limit, patience):
    best, waited = [], 0
    for picks in path:
        if len(picks) > limit:
            break
        best, waited = (picks, 0) if criterion(picks) < criterion(best) else (best, waited + 1)
        if len(picks) == limit or waited == patience:
            break
    return best


def joined(neighborhoods, rule="or"):
    picked = np.zeros((len(neighborhoods),) * 2, bool)
    for i, picks in enumerate(neighborhoods):
        picked[i, picks] = True
    return picked | picked.T if rule == "or" else picked & picked.T


def graph_of_paths(data, paths, limit, patience, gamma=1.0):
    rows = unit_rows(data)
    return joined(
        [
            best_on_path(path, lambda picks, i=i: ebic(rows, i, picks, gamma), limit, patience)
            for i, path in enumerate(paths)
        ]
    )
