"""Discriminant analysis and linear regression, with the tests and the selection that SPSS and R offer."""

from discriminant.classification.fit import DiscriminantFit
from discriminant.classification.fitting import lda
from discriminant.errors import DiscriminantError, FormulaError
from discriminant.factors import FUNCTIONS
from discriminant.formula import formula_columns, quote, response_columns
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
    "Presentation",
    "RegressionFit",
    "Significance",
    "formula_columns",
    "lda",
    "quote",
    "regress",
    "response_columns",
]
