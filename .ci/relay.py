"""One turn of the campaign in the folder named: begin it, or answer its batch and draw the next.

Once the campaign has ended, a turn writes its certificate to the file named second.
"""

import json
import sys
from pathlib import Path

import openpyxl

import cutbound as cb

folder, certificate = map(Path, sys.argv[1:])
graph, truth = cb.datasets.power_law(4000, 3, mixing=0.2, rng=0)
if not folder.exists():
    cb.Campaign(graph, max_error=0.03, classes=[0, 1, 2], rng=0).save(folder)

batch = max(folder.glob("batch-*.xlsx"))
workbook = openpyxl.load_workbook(batch)
for node, label, *_ in workbook.worksheets[0].iter_rows(min_row=2):
    label.value = int(truth[int(node.value)])
workbook.save(batch)

campaign = cb.Campaign.load(graph, folder)
has_ended = not len(campaign.next_batch())
campaign.save(folder)
print(sys.platform, repr(campaign))
if has_ended:
    result = campaign.certify()
    facts = result.to_dict() | {"labels": result.labels.tolist()}
    certificate.write_text(json.dumps(facts, indent=1), encoding="utf-8")
