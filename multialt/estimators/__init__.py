"""The scikit-learn estimators: parameters in, a fitted model out."""
