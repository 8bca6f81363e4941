"""The lock for all state that threads share while they read a dataset.

A fork acquires it first, so that no child inherits a renderer in mid-frame, or a lock held by a thread that the child
lacks. The holder may need the locks of `h5py` and `logging`, so a fork must acquire those after this one. Importing
both modules here ensures that, because `before` handlers run in reverse order of registration.
"""

import logging  # noqa: F401
import os
import threading

import h5py  # noqa: F401

DATASET_LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=DATASET_LOCK.acquire, after_in_parent=DATASET_LOCK.release, after_in_child=DATASET_LOCK.release
    )
