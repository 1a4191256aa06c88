import numpy as np
import pytest
from scipy.stats import multivariate_normal

from multialt import GaussianBayes
from multialt.errors import ConfigError
from tests.samples import GROUPS, SUBJECT, VOLUMES, normal_classes


def textbook(columns=(0, 1), **options):
    return GaussianBayes(shrinkage=0, **options).fit(VOLUMES[:, columns], GROUPS)


@pytest.mark.parametrize(
    ("columns", "covariance", "densities", "posterior"),
    [
        ([1], "per-class", (0.176033, 0.120985), 0.592667),
        ([0], "per-class", (0.352065, 0.352065), 0.5),
        ([0, 1], "per-class", (0.077782, 0.055733), 0.582570),
        ([0, 1], "pooled", (0.077782, 0.055733), 0.582570),
        ([0, 1], "diagonal", (0.176033 * 0.352065, 0.120985 * 0.352065), 0.592667),
    ],
)
def test_worked_example(columns, covariance, densities, posterior):
    model = textbook(columns, covariance=covariance)
    assert np.exp(model.log_likelihoods(SUBJECT[:, columns]))[0] == pytest.approx(densities, abs=1e-6)
    assert model.predict_proba(SUBJECT[:, columns])[0, 0] == pytest.approx(posterior, abs=1e-6)


@pytest.mark.parametrize(("prior", "label"), [(0.41744, "D"), (0.41742, "H")])
def test_the_prior_flips_the_decision(prior, label):
    assert textbook(priors={"D": prior, "H": 1 - prior}).predict(SUBJECT) == label


@pytest.mark.parametrize(("ratio", "label"), [(1.39561, "D"), (1.39562, "H")])
def test_the_loss_flips_the_decision(ratio, label):
    loss = {"D": {"D": 0, "H": ratio}, "H": {"D": 1, "H": 0}}
    assert textbook(criterion="min-loss", loss=loss).predict(SUBJECT) == label


def test_maximum_likelihood_ignores_the_shares():
    X, y = normal_classes([190, 10], shift=1.0)
    model = GaussianBayes(criterion="max-likelihood").fit(X, y)
    assert (model.predict(X) == model.log_likelihoods(X).argmax(axis=1)).all()
    assert model.predict(X).sum() > 3 * GaussianBayes().fit(X, y).predict(X).sum()


@pytest.mark.parametrize(
    "options",
    [
        {"criterion": "min-loss"},
        {"criterion": "max-likelihood", "priors": "equal"},
        {"priors": {"D": 1, "X": 1}},
    ],
)
def test_senseless_options_are_refused(options):
    with pytest.raises(ConfigError):
        textbook(**options)


@pytest.mark.parametrize("covariance", ["per-class", "pooled", "diagonal"])
@pytest.mark.parametrize("columns", [4, 30])
def test_closed_form_equals_refitting(covariance, columns):
    X, y = normal_classes([12, 9, 7], columns=columns)
    held_out = GaussianBayes(covariance, shrinkage=0.3).fit_held_out(X, y) - np.log(np.bincount(y) / len(y))
    plain = np.empty_like(held_out)
    for row in range(len(y)):
        members = [X[(y == c) & (np.arange(len(y)) != row)] for c in range(3)]
        pooled = sum(np.cov(m.T) * (len(m) - 1) for m in members) / (len(y) - 4)
        for c, m in enumerate(members):
            S = {"per-class": np.cov(m.T), "pooled": pooled, "diagonal": np.diag(m.var(axis=0, ddof=1))}[
                covariance
            ]
            plain[row, c] = multivariate_normal(
                m.mean(axis=0), 0.7 * S + 0.3 * np.diag(X.var(axis=0))
            ).logpdf(X[row])
    assert held_out - held_out[:, :1] == pytest.approx(plain - plain[:, :1], abs=1e-7)
