"""Groups in a graph whose links are the columns of an array with two rows."""

import numpy as np

from .arrays import Flags, Indices


def components(links: Indices, count: int) -> Indices:
    """Returns for each of so many nodes the lowest node that it is connected to."""
    labels = np.arange(count)
    while True:
        ends = labels[links]
        if not (is_open := ends[0] != ends[1]).any():
            return labels
        labels[ends.max(axis=0)[is_open]] = ends.min(axis=0)[is_open]
        while ((jumped := labels[labels]) != labels).any():
            labels = jumped


def grown(flags: Flags, links: Indices) -> Flags:
    """Returns the flagged nodes together with their neighbours."""
    wider = flags.copy()
    wider[links.compress(flags[links].any(axis=0), axis=1)] = True
    return wider


def connected(flags: Flags, links: Indices) -> Flags:
    """Returns the flagged nodes together with all that they are connected to."""
    labels, is_chosen = components(links, len(flags)), np.zeros_like(flags)
    is_chosen[labels[flags]] = True
    found: Flags = is_chosen[labels]
    return found


def firsts_of(groups: Indices) -> Flags:
    """Returns which entries of a sorted array differ from the one before."""
    is_first = np.ones(len(groups), bool)
    np.not_equal(groups[1:], groups[:-1], out=is_first[1:])
    return is_first
