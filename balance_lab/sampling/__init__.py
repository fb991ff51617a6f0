"""From runs to a verdict: add runs, count the unfinished, judge, stop."""
