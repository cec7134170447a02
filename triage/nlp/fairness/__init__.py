"""Whether a model serves some demographic groups worse than others.

`truth` and `suggested` are as in `metrics`. `members` is a boolean matrix with a row per request
and a column per group; groups may overlap. Importing this package loads only numpy.
"""
