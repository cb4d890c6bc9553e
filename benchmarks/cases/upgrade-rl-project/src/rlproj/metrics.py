import numpy as np
import pandas as pd


def best(returns):
    top = -np.Inf
    for r in returns:
        top = max(top, r)
    return top


def curve(rows):
    return pd.DataFrame(rows).fillna(method="ffill")
