"""Fisher's rule for assigning cases to groups."""

import numpy as np

from discriminant.classification.model import Separation
from discriminant.frames import Floats, Integers

# Log posteriors this close differ by rounding alone.
_TIE = 1e-11


class Classifier:
    """The rule of a model as it stands. It works about the grand mean, so large offsets cost no digits."""

    def __init__(self, model: Separation, priors: Floats) -> None:
        self.columns = list(model.space.inside)
        self.log_priors = np.log(priors)
        self.mean = model.total.mean[self.columns]
        self.group_means = np.array([group.mean[self.columns] for group in model.groups])
        # Whitened, the pooled covariance matrix is the identity.
        self.whitening = model.space.inverse * np.sqrt(model.error_df)
        self.centres = (self.group_means - self.mean) @ self.whitening
        self._weights = self.whitening @ self.centres.T
        self._constants = self.log_priors - (self.centres**2).sum(axis=1) / 2

    def evidence(self, cases: Floats) -> Floats:
        """The log posterior of each group for each case, up to a constant for the case."""
        evidence: Floats = (cases - self.mean) @ self._weights + self._constants
        return evidence

    def whitened(self, cases: Floats, groups: Integers) -> Floats:
        """Each case's offset from the mean of a group. Its squared length is Mahalanobis' D²."""
        offsets: Floats = (cases - self.group_means[groups]) @ self.whitening
        return offsets

    def fisher_functions(self) -> Floats:
        """A column for each group: the coefficients, then the constant."""
        centres = self.group_means @ self.whitening
        return np.vstack([self.whitening @ centres.T, self.log_priors - (centres**2).sum(axis=1) / 2])


def winners(evidence: Floats) -> Integers:
    """The likeliest group of each case; of equals, the first."""
    first: Integers = (evidence >= evidence.max(axis=1, keepdims=True) - _TIE).argmax(axis=1)
    return first
