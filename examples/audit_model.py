"""Bound the errors of another model's labels, by checking a random few. No graph is needed."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.svm import SVC

import cutbound as cb

pictures, truth = load_digits(return_X_y=True)

# The model may have been trained in any way, but not on the labels that will check it.
model = SVC().fit(pictures[:400], truth[:400])
predictions, truth = model.predict(pictures[400:]), truth[400:]

checked = np.random.default_rng(0).choice(len(predictions), 200, replace=False)
result = cb.audit(predictions, {row: truth[row] for row in checked})

print(result)
print(f"True error: {(result.labels != truth)[~result.given].mean():.1%}.")
