# ProcTHOR houses, used in the order of their files.
source: procthor
path: ???   # a .json or .jsonl file, gzipped or not, or a directory of them
ids: null   # only these houses: names or, in one file, zero-based lines; [train_7,12,100..199]
