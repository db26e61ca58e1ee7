"""How the walk's counts become tables: histograms, cross-tables, and four-fold tables of sets and states."""
