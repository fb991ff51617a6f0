"""Measures a map with scipy, and shares no code with the harness or the generators."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

CROSS, SQUARE = ndimage.generate_binary_structure(2, 1), np.ones((3, 3), bool)


def grid_of(rows):
    return np.array([[tile == "." for tile in row] for row in rows])


def pieces(grid):
    return ndimage.label(grid)[1]


def distances(grid, start, diagonal=False):
    """Steps from `start`, an (x, y), to every tile: inf where there is no way."""
    height, width = grid.shape
    number = np.arange(grid.size).reshape(grid.shape)
    whole, head, tail = slice(None), slice(None, -1), slice(1, None)
    pairs = [((whole, head), (whole, tail)), ((head, whole), (tail, whole))]
    if diagonal:
        pairs += [((head, head), (tail, tail)), ((head, tail), (tail, head))]
    edges = np.hstack([[number[side][grid[a] & grid[b]] for side in (a, b)] for a, b in pairs])
    graph = sparse.csr_matrix((np.ones(edges.shape[1]), edges), shape=(grid.size, grid.size))
    source = start[1] * width + start[0]
    return csgraph.dijkstra(graph, False, source, unweighted=True).reshape(height, width)


def measures(grid, start, exit, diagonal):
    """By brute force, for a small map whose start is open."""
    near, far = (SQUARE, CROSS) if diagonal else (CROSS, SQUARE)
    steps = distances(grid, start, diagonal)
    reached = np.isfinite(steps)
    neighbours = ndimage.convolve(reached.astype(int), near.astype(int), mode="constant") - 1
    found = {
        "map_open_share": grid.mean(),
        "map_reachable_share": reached.sum() / grid.sum(),
        "map_dead_ends": np.sum(reached & (neighbours == 1)),
        "map_loops": ndimage.label(~np.pad(reached, 1), far)[1] - 1,
        "map_exits_reached": float(reached[exit[::-1]]),
        "map_broken": float(not reached[exit[::-1]]),
    }
    if reached[exit[::-1]]:
        cuts = set()
        for y, x in np.argwhere(reached):
            without = grid.copy()
            without[y, x] = False
            labels = ndimage.label(without, near)[0]
            if (x, y) not in (start, exit) and labels[start[::-1]] != labels[exit[::-1]]:
                cuts.add(steps[y, x])
        found["map_path_length"] = steps[exit[::-1]]
        found["map_choke_points"] = sum(step - 1 not in cuts for step in cuts)
    return found


def tiles_of(made):
    """The glyphs of a map from `asked.gd`, as an array."""
    kinds = np.frombuffer(bytes.fromhex(made["tiles"]), np.uint8)
    return np.array(made["glyphs"])[kinds].reshape(len(made["walkable"]), -1)


def misses(made, settings):
    """The budgets that a map breaks."""
    grid = grid_of(made["walkable"])
    steps = distances(grid, made["start"])
    ways = [steps[y, x] for x, y in made["exits"]]
    kept = {
        "size": grid.shape == (settings["height"], settings["width"]),
        "connected": pieces(grid) == 1 and np.isfinite(steps[grid]).all(),
        "exits": len(set(map(tuple, made["exits"]))) == settings["exits"],
        "open_share": settings["open_share_min"] <= grid.mean() <= settings["open_share_max"],
        "path": settings["path_length_min"]
        <= min(ways)
        <= max(ways)
        <= settings["path_length_max"],
    }
    return [name for name in kept if not kept[name]]
