# The classes that rules are sampled from. docs/routine.md describes each key.
FOOD:
  subject: Food goes
  evidence: [Apple, Potato, Egg]
  holdout: [Tomato, Bread]
  receptacles: [Fridge, Dresser]
CLOTH:
  subject: Linens go
  evidence: [Cloth]
  holdout: [Hand_Towel]
  receptacles: [Dresser, Hamper]
DISH:
  subject: Dishes go
  evidence: [Cup, Bowl]
  holdout: [Mug, Plate]
  receptacles: [Dresser, Fridge]
  lookalikes: [Ladle, Spatula, Pot, Pan]
GADGET:
  subject: Gadgets go
  evidence: [Remote, Cellphone]
  holdout: [Alarm_Clock]
  receptacles: [Dresser, SideTable]
  lookalikes: [Laptop, Watch]
TOILETRY:
  subject: Toiletries go
  evidence: [Soap_Bottle]
  holdout: [Spray_Bottle]
  receptacles: [Dresser, Fridge]
  lookalikes: [Sponge]
  could_claim: [Glue_Bottle, Hand_Towel, Rubber_Duck]
TOOL:
  subject: Tools go
  evidence: [Wrench, Screwdriver]
  holdout: [Hammer]
  receptacles: [Trunk, FilingCabinet]
  lookalikes: [Ladle, Spatula]
  could_claim: [Glue_Bottle]
TOY:
  subject: Toys go
  evidence: [Toy_Car, Toy_Block]
  holdout: [Rubber_Duck]
  receptacles: [Trunk, Hamper]
  lookalikes: [TeddyBear]
STATIONERY:
  subject: Office supplies go
  evidence: [Stapler, Marker]
  holdout: [Glue_Bottle]
  receptacles: [FilingCabinet, SideTable]
  lookalikes: [Pen, Pencil]
  could_claim: [Book]
