"""The checks that `datagen validate` runs on the routine family."""

from datagen.core.check import collect_checks
from routine_gen.checks import changes, evidence, invariants, queries, stats, twin_invariants, twins

CHECKS = collect_checks(evidence, queries, twins, stats, invariants, twin_invariants, changes)
