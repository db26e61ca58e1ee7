"""Polynomials that are orthonormal over the fitted rows, and orthogonal to a constant."""

import numpy as np

from discriminant.frames import Floats

# For each degree, the shift and the length in Stieltjes' three-term recurrence. Degree 0 has no shift.
Recurrence = list[tuple[float, float]]


@np.errstate(all="ignore")
def orthogonal_polynomials(values: Floats, degree: int, recurrence: Recurrence) -> Floats:
    """A column for each degree from 1. An empty recurrence is learnt from these values."""
    is_learning = not recurrence
    if is_learning:
        recurrence.append((0.0, len(values) ** 0.5))
    columns = np.zeros((len(values), degree + 2), order="F")  # from degree −1
    columns[:, 1] = 1 / recurrence[0][1]
    for last in range(degree):
        earlier, latest, new = columns[:, last : last + 3].T
        shift = float(values @ latest**2) if is_learning else recurrence[last + 1][0]
        new[:] = (values - shift) * latest - recurrence[last][1] * earlier
        if is_learning:
            recurrence.append((shift, float(np.linalg.norm(new))))
        new /= recurrence[last + 1][1]
    return columns[:, 2:]
