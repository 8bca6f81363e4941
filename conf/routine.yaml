defaults:
  - run
  - house: builtin
  - cluster: local
  - pool: default
  - difficulty
  - _self_

k: 3                              # times that each rule is shown; 3 to 6
n_rules: 2                        # rules in an episode, up to 4
evidence: told                    # or observed: the robot only looks into receptacles; or mixed: chosen at random per rule
rule_changes: 0                   # times that each told rule changes its receptacle; auto (if continuous): at random, throughout
continuous: false                 # true: put-aways and take-outs fill context_minutes, with rows at cuts throughout
decoy: false                      # true puts one object that no rule covers on the table to be cleared
decoy_categories: [Book, Candle]  # decoy categories; none may belong to a class in the pool
pace: 0.6                         # faster than in resume, since every unit also opens and closes a receptacle

levels:
  standard: []
  hard: [wording=varied, n_rules=3, evidence=mixed]
  marathon: [wording=varied, n_rules=3, evidence=mixed, context_minutes=60]
  lifelong: [wording=varied, n_rules=3, evidence=mixed, context_minutes=240, continuous=true, rule_changes=auto, pace=0.5]
