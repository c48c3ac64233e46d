"""Label in batches, and stop as soon as at most 8% of the predicted labels can be wrong.

Stopping on a good result would break an ordinary bound. This one stays valid because the
predictions are frozen, the checks are fresh random draws, and the audit has anytime=True.
"""

from sklearn.datasets import load_digits

import cutbound as cb

TARGET, BATCH, BUDGET = 0.08, 50, 1000

pictures, truth = load_digits(return_X_y=True)
graph = cb.knn_graph(pictures)

training = {vertex: truth[vertex] for vertex in cb.sample_vertices(graph, 200, rng=0)}
frozen = cb.predict(graph, training)

# Every prefix of this list is a uniform sample of the vertices that did not train.
queue = cb.sample_vertices(graph, BUDGET, exclude=training, rng=1)
for count in range(BATCH, BUDGET + 1, BATCH):
    result = cb.audit(frozen, {vertex: truth[vertex] for vertex in queue[:count]}, anytime=True)
    print(f"{result.errors} of {count} missed, so at most {result.max_errors} others are wrong.")
    if result.bound <= TARGET:
        break
else:
    print("The budget ran out before the target was met.")

print(result)
print(f"True error: {(result.labels != truth)[~result.given].mean():.1%}.")
