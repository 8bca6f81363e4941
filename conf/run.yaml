seed: ???            # a non-negative integer; the same seed gives the same data
n_episodes: ???      # accepted episodes; a larger number extends a smaller run
out: datagen_out     # the dataset root, which seeds and families can share
workers: null        # worker processes; null uses all usable cores; does not affect the data
video: true          # false skips rendering; `datagen render` adds videos later
renderer: raster     # or opengl, MuJoCo's renderer, which has simpler shading
film: {}             # default: the format of the videos in `out`, or three cameras at 640x480; e.g. +film.width=320 +film.height=240 +film.depth=true
split: null          # train, val or test, which never share a house; null is test for built-in houses, and all of a ProcTHOR file
object_library: null # a directory with objects.yaml, whose MJCF models become categories of objects
plan_only: false     # true skips simulation and writes eval/<family>/plans.jsonl
pace: 1.0            # 2.0 makes the robot take twice as long
tries_per_house: 8   # plans sampled for a house before it is skipped
replay: null         # [attempt,try] from runs/*/discards.log: simulate and render only that plan, into <out>/replays/
