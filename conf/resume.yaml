defaults:
  - run
  - difficulty
  - house: builtin
  - cluster: local
  - _self_

levels:
  standard: []
  hard: [wording=varied, schedule=free, n_tasks=3, "interruptions=[4,8]"]
  marathon: [wording=varied, schedule=free, n_tasks=3, "interruptions=[4,8]", context_minutes=60]
  lifelong: [wording=varied, schedule=lifelong, context_minutes=240, "n_units=[3,10]",
             "objects=[Mug,Egg,Apple,Potato,Toy_Block,Rubber_Duck]",
             errands.fetch_one=0, errands.open_fixture=0, errands.close_fixture=0, errands.close_laptop=0]

schedule: variants       # variants: A, B and C; free: any order, with the next three keys; lifelong: see its level
n_tasks: 2               # 2 to 4
n_units: [3, 5]          # of each task: a number or a range within 3 to 10; object tasks stop at what fits
interruptions: [2, 4]    # a number or a range within 1 to 12; each task is interrupted at least once

k_src: balanced          # spare objects at the source: balanced, a number, or [lo,hi] with both ends included
k_dst: balanced          # objects already at the destination: the same choices
control_fraction: 0.14   # with balanced k_dst, the fraction of object tasks whose destination starts empty
timing: balanced         # balanced: failed trips hide how many units a stint holds; natural: none fail, so elapsed time leaks m
visit_wording: counted   # counted: "all four rooms ... and look around in each"; every: "every room in the house"
objects: [Mug, Egg, Apple, Potato]                            # categories that object tasks move
appliances: [Microwave, CoffeeMachine, WashingMachine, Dryer] # targets of press_button

# Weights are relative, and 0 disables a type: tasks.visit_rooms=0
variants: {A: 0.24, B: 0.37, C: 0.39}
tasks: {move_objects: 0.25, put_in_container: 0.25, press_button: 0.25, visit_rooms: 0.25}
errands: {check: 0.49, fetch_one: 0.20, open_fixture: 0.19, close_fixture: 0.09, close_laptop: 0.03}
