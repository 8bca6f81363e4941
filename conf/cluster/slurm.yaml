# Run as a Slurm job array. `out` and the houses must be on a file system that the nodes share.
executor: slurm      # or local: the same jobs as processes on this machine, for testing
jobs: 8              # the size of the array
cores: 8             # per job; each core runs one worker
gpus: 0              # per render job; simulation jobs request none
gb_per_core: 2       # memory per core; null uses Slurm's default
minutes: 120         # time limit; a job that times out or is preempted is requeued
partition: null
account: null
sbatch: {}           # any other options, such as +cluster.sbatch.qos=low
