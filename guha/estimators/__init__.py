"""scikit-learn estimators that add one exactly searched rule at a time. They need the extra `sklearn`."""

from guha.estimators.models import RuleClassifier, RuleFeatures, RuleRegressor

__all__ = ["RuleClassifier", "RuleFeatures", "RuleRegressor"]
