"""From predictions and the truth to figures. All of it adds across chunks and folds."""
