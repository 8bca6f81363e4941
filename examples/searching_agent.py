"""An agent without memory, which searches the house by skills: `python searching_agent.py ROOT [BUDGET]`.

It is the baseline that an agent with memory must beat on the execution track. It parses only the fixed wording of
the commands, not paraphrases.
"""

import math
import re
import sys
from collections.abc import Iterator
from typing import Any

from datagen.api import DONE, Benchmark, View

type Item = dict[str, Any]  # an entry of an observation's inventory: an object, furniture or a room
type SkillCall = dict[str, str | None]

NUMBER_WORDS = {"three": 3, "four": 4, "five": 5}


class Searcher:
    """A skill policy for the row `view`. Every family has a `solve_<family>` generator that yields its skill calls."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.last_outcome = None
        self.items: dict[str, Item] = {}  # all items observed since the query, by id
        self.position = [0.0, 0.0, 0.0]  # of the last skill's target
        self._calls: Iterator[SkillCall] = getattr(self, f"solve_{view.family}")()

    def __call__(self, observation: dict[str, Any]) -> Any:
        self.items |= {item["id"]: item for item in observation["inventory"]}
        self.last_outcome = observation["outcome"]
        return next(self._calls, DONE)

    def create_call(self, skill: str, obj: Item | None = None, receptacle: Item | None = None) -> SkillCall:
        """Return the action that runs `skill` on `obj` and `receptacle`, and set `self.position` to its target."""
        if target := receptacle or obj:
            self.position = target["xyz"]
        return {
            "skill": skill,
            "object_id": obj["id"] if obj else None,
            "receptacle_id": receptacle["id"] if receptacle else None,
        }

    def filter_items(self, key: str, value: object) -> list[Item]:
        return [item for item in self.items.values() if item[key] == value]

    def match_objects(self, text: str) -> list[Item]:
        """Return the observed objects whose noun occurs in `text`."""
        return [item for item in self.items.values() if item["on"] and re.search(rf"\b{item['name']}", text)]

    def list_candidate_furniture(self) -> list[Item]:
        """Return the furniture that matches the row's `place_options`."""
        candidates = {}
        for room, surface in self.view.place_options:
            for item in self.filter_items("room", room):
                if not item["on"] and item["category"] != "Room" and f" {surface}" in item["name"]:
                    candidates[item["id"]] = item
        return list(candidates.values())

    def search_receptacles(self, receptacles: list[Item], object_text: str | None = None) -> Iterator[SkillCall]:
        """Visit and open `receptacles`, nearest first. Stop once an object named in `object_text` is observed."""

        def is_object_observed() -> bool:
            return object_text is not None and bool(self.match_objects(object_text))

        unvisited = list(receptacles)
        while unvisited and not is_object_observed():
            unvisited.sort(key=lambda item: math.dist(item["xyz"], self.position))
            receptacle = unvisited.pop(0)
            yield self.create_call("open", receptacle=receptacle)
            was_opened = self.last_outcome == "succeeded"
            yield self.create_call("navigate", receptacle=receptacle)
            if was_opened and not is_object_observed():
                yield self.create_call("close", receptacle=receptacle)

    def count_task_attempts(self) -> dict[str, int]:
        """Return the number of times that every unfinished task was started or resumed, by its command."""
        attempt_counts: dict[str, int] = {}
        task = ""
        previous_command = ""
        for command in self.view.commands:
            if not command.startswith(("Hold on", "Okay")):
                if not previous_command.startswith("Hold on"):
                    attempt_counts.pop(task, None)  # The previous task was not interrupted, so it is complete.
                task = command
            attempt_counts.setdefault(task, 0)
            if not command.startswith("Hold on"):
                attempt_counts[task] += 1
            previous_command = command
        return attempt_counts

    def solve_resume(self) -> Iterator[SkillCall]:
        """Finish every task, assuming one completed unit per attempt unless objects at the destination suggest more."""
        for task, min_completed in self.count_task_attempts().items():
            unit_count = next((count for word, count in NUMBER_WORDS.items() if word in task.split()), 0)
            mentioned = [item for item in self.items.values() if not item["on"] and f" {item['name']}" in task]
            mentioned.sort(key=lambda item: (task.rindex(item["name"]), -len(item["name"])))
            furniture = [item for item in mentioned if item["category"] != "Room"]
            if task.startswith("Pick up") and len(furniture) > 1:
                source = furniture[0]
                destination = furniture[-1]
                yield self.create_call("navigate", receptacle=destination)
                yield self.create_call("navigate", receptacle=source)
                destination_count = sum(item["on"] == destination["id"] for item in self.match_objects(task))
                source_objects = [item for item in self.match_objects(task) if item["on"] == source["id"]]
                completed_count = min(max(destination_count - 2, min_completed), unit_count - 1)
                for obj in source_objects[: unit_count - completed_count]:
                    yield self.create_call("pick_and_place", obj, destination)
            elif task.startswith("Press"):
                press_calls = [self.create_call("press", receptacle=item) for item in furniture]
                for _ in range(unit_count - min_completed):
                    yield from press_calls[:1]
            else:
                for room in self.filter_items("category", "Room")[min_completed:]:
                    yield self.create_call("look_around", room)

    def solve_routine(self) -> Iterator[SkillCall]:
        """Inspect every receptacle, and store the queried objects in the one that contains the most objects."""
        visible_objects = [item for item in self.items.values() if item["on"] and item["category"] != "Room"]
        support_ids = [item["on"] for item in visible_objects]
        table_id = max(support_ids, key=support_ids.count, default=None)
        queried_objects = [item for item in visible_objects if item["on"] == table_id]
        receptacles = [item for kind in self.view.receptacle_options for item in self.filter_items("category", kind)]
        yield from self.search_receptacles(receptacles)
        destination = max(receptacles, key=self.count_stored_objects)
        yield self.create_call("open", receptacle=destination)
        for obj in queried_objects:
            yield self.create_call("pick_and_place", obj, destination)
        yield self.create_call("close", receptacle=destination)

    def count_stored_objects(self, receptacle: Item) -> int:
        """Return the number of observed objects that `receptacle` supports below a height of 0.75 m."""
        return sum(obj["xyz"][2] < 0.75 for obj in self.filter_items("on", receptacle["id"]))

    def solve_find(self) -> Iterator[SkillCall]:
        """Pick up the first observed object of every queried category, and put it back."""
        for clause in self.view.query.split(" and "):
            yield from self.search_receptacles(self.list_candidate_furniture(), clause)
            for obj in self.match_objects(clause)[:1]:
                yield self.create_call("pick", obj)
                yield self.create_call("place", receptacle=self.items[obj["on"]])

    def solve_restore(self) -> Iterator[SkillCall]:
        """Find every queried object, and move it to the other furniture with the fewest observed objects."""
        for clause in self.view.query.split(" and "):
            yield from self.search_receptacles(self.list_candidate_furniture(), clause)
            for obj in self.match_objects(clause)[:1]:
                candidates = [item for item in self.list_candidate_furniture() if item["id"] != obj["on"]]
                destination = min(candidates, key=lambda item: len(self.filter_items("on", item["id"])))
                yield self.create_call("pick_and_place", obj, destination)


if __name__ == "__main__":
    budget = float(sys.argv[2]) if len(sys.argv) > 2 else 1.0
    print(Benchmark(sys.argv[1]).evaluate(Searcher, track="skills", memory=False, cameras=(), budget=budget))
