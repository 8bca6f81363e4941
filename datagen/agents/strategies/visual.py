"""Strategies whose memory is a set of frames, and the baseline without memory."""

import json
from collections.abc import Sequence

from datagen.agents.frames import Frame, PromptPart
from datagen.agents.strategy import Chunk, QueryMoment, Strategy, build_timeline
from datagen.core.scoring import ResponseModel
from datagen.evaluation.views import get_evenly_spaced_indices


class BlindStrategy(Strategy):
    """Remembers nothing, which gives the lower bound."""

    name = "blind"

    def memory(self, moment: QueryMoment) -> list[PromptPart]:
        return []


class UniformFramesStrategy(Strategy):
    """Remembers evenly spaced frames, from the first frame up to one interval before the query."""

    name = "frames-uniform"

    def memory(self, moment: QueryMoment) -> list[PromptPart]:
        # The last of the evenly spaced frames is the query frame, which the query turn already shows.
        frames = map(moment.at, get_evenly_spaced_indices(moment.frame + 1, self.images + 1)[:-1])
        return [moment.templates.format_prompt("frames_uniform_memory"), *build_timeline(frames, moment.heard)]


# A docstring or another class name would change the JSON schema, which is part of the response cache key.
class Keeping(ResponseModel, frozen=True):
    keep: list[int]


class SelectedFramesStrategy(Strategy):
    """Remembers at most `images` frames, which the model reselects after each chunk."""

    name = "vis-pure"
    selected_frames: Sequence[Frame] = ()

    def watch(self, chunk: Chunk) -> None:
        candidates = dict(enumerate([*self.selected_frames, *chunk.frames], 1))
        parts = build_timeline((), chunk.heard)
        for number, frame in candidates.items():
            status = "kept so far" if frame in self.selected_frames else "new"
            caption = chunk.templates.format_prompt("vis_pure_picture", number=number, time=frame.time, status=status)
            parts += [caption, frame]
        parts.append(chunk.templates.format_prompt("vis_pure_instruction", images=self.images))
        if reply := chunk.ask(parts, Keeping, typical=json.dumps({"keep": list(candidates)})):
            selected_numbers = [number for number in dict.fromkeys(reply.keep) if number in candidates][: self.images]
            self.selected_frames = [candidates[number] for number in sorted(selected_numbers)]

    def memory(self, moment: QueryMoment) -> list[PromptPart]:
        return [moment.templates.format_prompt("vis_pure_memory"), *build_timeline(self.selected_frames, moment.heard)]
