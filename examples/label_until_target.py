"""Label batch by batch, until at most 3% of a whole table of digits can be wrong.

The campaign chooses each batch, and decides when to stop. The true digits stand in for reviewers.
"""

from sklearn.datasets import load_digits

import cutbound as cb

MAX_ERROR = 0.03

pictures, truth = load_digits(return_X_y=True)
campaign = cb.Campaign(cb.knn_graph(pictures), max_error=MAX_ERROR, rng=0)
while len(batch := campaign.next_batch()):
    print(f"Batch {campaign.batch} has {len(batch)} rows.")
    campaign.record({row: truth[row] for row in batch})

result = campaign.certify()
print(result.goal)
print(f"True error of the whole table: {(result.labels != truth).mean():.1%}.")
