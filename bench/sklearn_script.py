"""What a careful user of scikit-learn would write for the tables of scores of a default `pdx evaluate`.

    python bench/sklearn_script.py FILE LABEL PERSON REPEATS [COLUMN_TO_DROP...]

It has the same folds by person, six models of the same kinds, tuning inside the training rows, and intervals over
people, on every core. It checks no leaks, calibrates nothing, ignores covariates and draws no figure.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import rankdata
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import LogisticRegressionCV, Ridge
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.svm import SVC, SVR

FOLDS = 5
RESAMPLES = 1000
RIDGES = 10.0 ** np.arange(-4, 4)


def tuned_ridge(A, y, inner, A_test):
    """One fit of each inner fold serves every ridge. Gives the least held-out error, and the test scores."""
    errors = np.zeros(len(RIDGES))
    for train, test in inner:
        copies = np.tile(y[train, None], len(RIDGES))
        predicted = Ridge(RIDGES, solver="cholesky").fit(A[train], copies).predict(A[test])
        errors += np.sum((predicted - y[test, None]) ** 2, axis=0)
    return errors.min(), Ridge(RIDGES[errors.argmin()]).fit(A, y).predict(A_test)


def scores_of_fold(X, y, people, train, test, seed):
    has_classes = len(np.unique(y)) == 2
    scaler = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(X[train])
    A = scaler.transform(X[train])
    A_test = scaler.transform(X[test])
    y = y[train]
    inner = list(GroupKFold(FOLDS).split(A, y, people[train]))
    scores = {"baseline": DummyRegressor().fit(A, y).predict(A_test)}

    if has_classes:
        logistic = LogisticRegressionCV(Cs=1 / RIDGES[3:], cv=inner, class_weight="balanced", scoring="neg_log_loss")
        scores["linear"] = logistic.fit(A, y).decision_function(A_test)
        scores["svm"] = SVC().fit(A, y).decision_function(A_test)
        scores["forest"] = 2 * RandomForestClassifier(random_state=seed).fit(A, y).predict_proba(A_test)[:, 1] - 1
    else:
        scores["linear"] = tuned_ridge(A, y, inner, A_test)[1]
        scores["svm"] = SVR().fit(A, y).predict(A_test)
        scores["forest"] = RandomForestRegressor(random_state=seed).fit(A, y).predict(A_test)

    weights = np.random.default_rng(seed).uniform(-1, 1, (A.shape[1], 200)) * np.sqrt(3 / A.shape[1])
    scores["elm"] = tuned_ridge(np.tanh(A @ weights), y, inner, np.tanh(A_test @ weights))[1]

    # In place of `auto`: random Fourier features of the ranks at four widths, learnt from each person's mean.
    ranks = make_pipeline(QuantileTransformer(n_quantiles=16), StandardScaler()).fit(A)
    A = ranks.transform(A)
    A_test = ranks.transform(A_test)
    labels = pd.Series(y).groupby(people[train]).mean().to_numpy()
    inner = list(GroupKFold(FOLDS).split(labels, labels, np.arange(len(labels))))
    members = []
    for width in (0.25, 0.5, 1, 2):
        waves = RBFSampler(gamma=width / A.shape[1], n_components=512, random_state=seed).fit(A)
        means = pd.DataFrame(waves.transform(A)).groupby(people[train]).mean().to_numpy()
        members.append(tuned_ridge(means, labels, inner, waves.transform(A_test)))
    scores["kernel"] = min(members, key=lambda member: member[0])[1]
    return pd.DataFrame(scores).assign(repeat=seed, row=test)


def measure(truth, scores):
    """Along the last axis: the AUC of two classes, or else the mean absolute error."""
    if len(np.unique(truth)) > 2:
        return np.abs(scores - truth).mean(axis=-1)
    is_positive = truth > 0
    positives = is_positive.sum(axis=-1)
    rank_sum = np.sum(rankdata(scores, axis=-1) * is_positive, axis=-1)
    return (rank_sum - positives * (positives + 1) / 2) / (positives * (truth.shape[-1] - positives))


def main(file, label, person, repeats, *dropped):
    table = pd.read_csv(file)
    people = pd.factorize(table.pop(person))[0]
    y = table.pop(label).to_numpy(float)
    X = table.drop(columns=list(dropped)).select_dtypes("number").to_numpy(float)
    has_classes = len(np.unique(y)) == 2
    y = np.where(y == y.max(), 1.0, -1.0) if has_classes else (y - y.mean()) / y.std()

    calls = []
    for seed in range(int(repeats)):
        splitter = (StratifiedGroupKFold if has_classes else GroupKFold)(FOLDS, shuffle=True, random_state=seed)
        calls += [delayed(scores_of_fold)(X, y, people, *fold, seed) for fold in splitter.split(X, y, people)]
    scores = pd.concat(Parallel(-1)(calls))
    rows = scores.pop("row").to_numpy()
    by_person = scores.assign(truth=y[rows], person=people[rows]).groupby(["repeat", "person"]).mean()

    truth = by_person.pop("truth").loc[0].to_numpy()
    drawn = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    for model, column in by_person.items():
        each_repeat = column.unstack().to_numpy()
        resampled = np.mean([measure(truth[drawn], one[drawn]) for one in each_repeat], axis=0)
        print(model, measure(truth, each_repeat).mean(), *np.nanpercentile(resampled, [2.5, 97.5]))


if __name__ == "__main__":
    main(*sys.argv[1:])
