"""Label 1,797 pictures of digits from 300 random labels, and certify the result."""

from sklearn.datasets import load_digits

import cutbound as cb

pictures, truth = load_digits(return_X_y=True)
graph = cb.knn_graph(pictures)

# Looking up `truth` stands for asking someone.
labels = {vertex: truth[vertex] for vertex in cb.sample_vertices(graph, 300, rng=0)}
result = cb.certify(graph, labels)

print(result)
print(f"True error: {(result.labels != truth)[~result.given].mean():.1%}.")
