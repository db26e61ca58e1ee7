"""The report's figures find fonts for scripts such as Chinese in the same way as the models' plots."""

from discriminant.plotting import finished as with_fonts

__all__ = ["with_fonts"]
