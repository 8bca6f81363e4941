defaults:
  - run
  - house: builtin
  - cluster: local
  - _self_

look_around: false   # true turns a full circle in the room
