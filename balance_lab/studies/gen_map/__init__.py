"""`gen-map`: one map from the add-on of generators."""
