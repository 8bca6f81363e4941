defaults:
  - run
  - difficulty
  - house: builtin
  - cluster: local
  - _self_

n_moved: [6, 10]      # objects that the robot moves: a number, or [lo,hi] with both ends included
multi_fraction: 0.1   # the fraction of rows that ask for two objects
objects: [Alarm_Clock, Apple, Bowl, Bread, Candle, Cellphone, Cloth, Glue_Bottle, Hammer, Mug, Potato, Remote,
          Rubber_Duck, Sponge, Stapler, Toy_Block, Toy_Car, Wallet]   # at least six more than are moved
find_order: false         # also ask for the object that was moved just before another
restore_previous: false   # also ask where an object was before its last move
find_absent: false        # let a find_distractor query name an object that was never in the house
continuous: false         # moves fill context_minutes, with rows at cuts throughout; level=lifelong sets it
pace: 0.6             # faster than in resume, since a context has ten moves

levels:
  standard: []
  hard: [wording=varied, n_moved=10]
  marathon: [wording=varied, n_moved=10, context_minutes=60]
  lifelong: [wording=varied, continuous=true, context_minutes=240, n_moved=null, multi_fraction=0, pace=0.5,
             find_order=true, restore_previous=true, find_absent=true]
