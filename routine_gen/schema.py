"""The routine family's rows, its `subtasks.json` and its planned rows."""

from typing import Annotated, Literal

from datagen.dataset.labels import Subtasks
from datagen.dataset.schema import PlannedRow, Record, Row, SinceRevision

CONTEXT_TYPE = "type3"
# The command kinds that provide evidence for a rule.
PUT_AWAY_KIND = "task_start"
LOOK_KIND = "look"
TAKE_OUT_KIND = "take_out"
DISTRACTOR_KIND = "distractor"  # A put-away of a class that no row asks about.
QueryKind = Literal["direct", "stateful"]


def format_state_id(cut_id: str | None, kind: str) -> str:
    """Return the state id of the row of `kind` at `cut_id`, which is None at the end of the episode."""
    return f"{cut_id}_{kind}" if cut_id else kind


class Rule(Record):
    object_class: str
    """The class of objects that the rule is about, such as `FOOD`."""
    receptacle: str
    """The class of receptacle that they go in, such as `Fridge`."""
    rule_stmt: str
    """The rule in words. Only the `rule_stated` ablation says it."""
    evidence: Annotated[Literal["told", "observed"], SinceRevision(2)] = "told"
    """`told`: the robot is told to put objects there. `observed`: it only sees them there."""


class PlannedEvidence(Record):
    object_class: str
    """The class whose rule the object shows."""
    category: str
    """The object's category, such as `Apple`."""
    obj: str
    """Its body in `scene.xml`."""
    surface: str | None
    """The body of the furniture that it starts on; null if it is observed, and so starts in its receptacle."""
    receptacle: str
    """The class of receptacle that it is put in."""
    receptacle_id: str
    """That receptacle's body."""


class Evidence(PlannedEvidence):
    start_frame: int
    """The frame on which the user asks for it to be put away, or for a look into its receptacle."""
    end_frame: int
    """The last frame of that work, with the receptacle closed again."""


class PlannedHoldout(Record):
    object_class: str | None
    """The class whose rule covers the object; null for the decoy."""
    category: str
    """The object's category, which is neither seen nor named in the context."""
    obj: str
    """Its body in `scene.xml`."""
    receptacle: str | None
    """The answer: the class of receptacle that it goes in. Null for the decoy, which must be left alone."""
    surface: str
    """The body of the table that it lies on in the start state."""


class Holdout(PlannedHoldout):
    pos: tuple[float, float, float]
    """Where it lies in the start state: x, y and z in metres, in the world frame."""
    quat: tuple[float, float, float, float]
    """How it is turned there: w, x, y, z."""


class RoutineAxes(Record):
    n_holdout: int
    """Objects to put away. The decoy is not one of them."""
    decoy: bool
    """Whether this row's `holdout` also lists a decoy."""


class RoutineRow(Row):
    family: Literal["routine"]
    """Always `routine`."""
    kind: QueryKind
    """`direct`: one object in front of the robot. `stateful`: a table to clear, with two objects for each rule."""
    twin: str
    """The `query_id` of the main row in the twin episode, which has the same start state and the opposite answers."""
    any_instance_ok: bool = True
    """Any receptacle of the right class will do, not only the one that the context used."""
    receptacle_options: list[str]
    """The classes of receptacle to choose from, in alphabetical order; the same in both twins."""
    rule: list[Rule]
    """The rules of this home at the row's cut. Where a rule has changed, its latest evidence decides."""
    evidence: list[Evidence]
    """Each put-away before the cut that shows a rule, in order, and then each look at an object that is kept."""
    holdout: list[Holdout]
    """The objects that the query is about, with their answers."""
    axes: RoutineAxes
    """What results can be split by."""


class RuleEntry(Rule):
    class_word: str
    """What `rule_stmt` calls the class."""
    receptacle_id: str
    """The body of the receptacle that the context uses."""
    common_sense: bool
    """Whether this is the first of the class's two receptacles. It is so in exactly one twin."""
    evidence_categories: list[str]
    """The categories of the class that a context may show."""
    holdout_categories: list[str]
    """Those that only a query shows."""
    lookalikes: list[str]
    """What a viewer could take for members of the class. The house has none of them."""


class ReservedPose(Record):
    obj: str
    """The holdout's body."""
    receptacle_id: str
    """The body of the receptacle that has room for it."""
    pos: tuple[float, float, float]
    """Where it would rest, in the world frame, with the receptacle closed."""
    yaw: float
    """How it would be turned, in radians."""


class RoutineSubtasks(Subtasks):
    family: Literal["routine"]
    """Always `routine`."""
    twin: str
    """The name of the twin episode."""
    rules: list[RuleEntry]
    """The rules of this home at the end of the episode."""
    evidence: list[Evidence]
    """As in a row, for the whole episode."""
    free_spots: list[ReservedPose]
    """For each holdout, the room that is left for it in each receptacle that is right at some cut."""

    @property
    def has_take_outs(self) -> bool:
        """Whether told objects are taken out again, so that they end on their surfaces."""
        return any(command.kind == TAKE_OUT_KIND for command in self.commands)


class RoutinePlannedRow(PlannedRow):
    family: Literal["routine"] = "routine"
    kind: QueryKind
    twin: str
    """The `query_id` of its twin."""
    commands: list[str]
    """What the user will say before the row's cut, with only the first round of any chores."""
    receptacle_options: list[str]
    """The classes of receptacle to choose from."""
    rule: list[Rule]
    """The rules of this home."""
    evidence: list[PlannedEvidence]
    """As in a row."""
    holdout: list[PlannedHoldout]
    """The objects that the query is about, with their answers."""
