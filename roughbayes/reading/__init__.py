"""Files and frames in; cells as written out."""
