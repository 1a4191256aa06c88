"""What a careful user would wire together from scikit-learn."""

import numpy as np
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

_C = [0.3, 3, 30]


def prepared(classifier: object) -> Pipeline:
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    )
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (categories, make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(columns, classifier)


def _gaussian_svc(columns: int, **search: object) -> GridSearchCV:
    return GridSearchCV(SVC(), {"C": _C, "gamma": [g / columns for g in (0.1, 0.4, 1.6)]}, **search)


def stock_vote(columns: int) -> Pipeline:
    """A hard vote of seven, five of them tuned. It does no calibration and refers nobody."""
    voters = [
        ("lda", LinearDiscriminantAnalysis()),
        ("bayes", GaussianNB()),
        ("polynomial", GridSearchCV(SVC(kernel="poly", coef0=1), {"C": _C, "degree": [2, 3]})),
        ("gaussian", _gaussian_svc(columns)),
        ("laplacian", GridSearchCV(SVC(kernel=laplacian_kernel), {"C": _C})),
        ("linear", GridSearchCV(SVC(kernel="linear"), {"C": [0.01, 0.1, 1]})),
        ("neighbours", GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [5, 11, 21]})),
    ]
    return prepared(VotingClassifier(voters, n_jobs=2))


def single_models(columns: int) -> dict[str, tuple[Pipeline, bool]]:
    """Each peer, and whether its cut-offs come from a 30% calibration split and not from inner folds."""
    from catboost import CatBoostClassifier

    catboost = CatBoostClassifier(iterations=300, verbose=False, allow_writing_files=False, thread_count=1)
    forest = RandomForestClassifier(300, min_samples_leaf=2, random_state=0)
    logistic = GridSearchCV(LogisticRegression(max_iter=2000), {"C": [0.01, 0.1, 1, 10]}, scoring="roc_auc")
    boosting = HistGradientBoostingClassifier(learning_rate=0.05, max_depth=4, random_state=0)
    return {
        "CatBoost": (prepared(catboost), False),
        "forest, split": (prepared(forest), True),
        "logistic": (prepared(logistic), False),
        "boosting": (prepared(boosting), False),
        "Gaussian SVC": (prepared(_gaussian_svc(columns, scoring="roc_auc")), False),
        "forest": (prepared(forest), False),
    }


def conformal(model: Pipeline, split: bool, X, y, X_new, budget: float = 0.05):
    """Return scores and outcomes for `X_new`, at class-conditional conformal cut-offs, interpolated."""
    method = "decision_function" if isinstance(model[-1], GridSearchCV) else "predict_proba"

    def sickness(scores: np.ndarray) -> np.ndarray:
        return scores if scores.ndim == 1 else scores[:, 1]

    if split:
        X, X_held, y, y_held = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
        held = sickness(getattr(model.fit(X, y), method)(X_held))
    else:
        inner = StratifiedKFold(5, shuffle=True, random_state=0)
        held, y_held = sickness(cross_val_predict(model, X, y, cv=inner, method=method)), y
        model.fit(X, y)

    def cutoff(scores: np.ndarray) -> float:
        place = budget * (len(scores) + 1)
        return np.interp(place, np.arange(1, len(scores) + 1), np.sort(scores)) if place >= 1 else -np.inf

    scores = sickness(getattr(model, method)(X_new))
    clear, alarm = scores < cutoff(held[y_held == "sick"]), scores > -cutoff(-held[y_held == "healthy"])
    return scores, np.where(clear & ~alarm, "healthy", np.where(alarm & ~clear, "sick", "needs-exam"))
