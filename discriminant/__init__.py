"""Discriminant analysis, linear and logistic regression, with the tests and selection of SPSS and R."""

from discriminant.classification.fit import DiscriminantFit
from discriminant.classification.fitting import lda
from discriminant.errors import DiscriminantError, FormulaError
from discriminant.factors import FUNCTIONS
from discriminant.formula import formula_columns, quote, response_columns
from discriminant.logit.fit import LogisticFit
from discriminant.logit.fitting import logistic
from discriminant.presentation import Presentation
from discriminant.regression.fit import RegressionFit
from discriminant.regression.fitting import regress
from discriminant.report import Fit
from discriminant.significance import Significance

__all__ = [
    "FUNCTIONS",
    "DiscriminantError",
    "DiscriminantFit",
    "Fit",
    "FormulaError",
    "LogisticFit",
    "Presentation",
    "RegressionFit",
    "Significance",
    "formula_columns",
    "lda",
    "logistic",
    "quote",
    "regress",
    "response_columns",
]
