"""The checks that `datagen validate` runs on the resume family.

The checks recompute labels from the stored files, independently of the schedule and sentence code that generated them.
A new task or errand type is checked on the fields that it sets; its sentences are checked once `wording.py` has rules
for it.
"""

from datagen.core.check import collect_checks
from resume_gen.checks import distinct_tasks, labels, schedule, states, stats, tasks_and_errands, trips, wording

CHECKS = collect_checks(tasks_and_errands, schedule, trips, distinct_tasks, labels, wording, states, stats)
