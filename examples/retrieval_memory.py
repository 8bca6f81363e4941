"""A retrieval memory over DINOv2 image embeddings, compared with evenly spaced frames.

pip install torch torchvision transformers
python examples/retrieval_memory.py datagen_out runs --model NAME --base-url URL
"""

import argparse

import torch
from transformers import AutoImageProcessor, AutoModel

from datagen.api import Chunk, Frame, QueryMoment, Strategy, evaluate_model, tables

ENCODER_NAME = "facebook/dinov2-small"
RELEVANCE_WEIGHT = 0.3  # The remaining weight penalizes similarity to the frames that are already retrieved.
processor = AutoImageProcessor.from_pretrained(ENCODER_NAME)
encoder = AutoModel.from_pretrained(ENCODER_NAME).eval()


@torch.inference_mode()
def embed_frames(frames: list[Frame]) -> torch.Tensor:
    """Return one unit-length embedding for each of `frames`."""
    inputs = processor(images=[frame.pixels() for frame in frames], return_tensors="pt")
    return torch.nn.functional.normalize(encoder(**inputs).pooler_output)


class RetrievalMemory(Strategy):
    """Retrieves frames that resemble the present view and differ from each other (maximal marginal relevance)."""

    name = "dinov2-retrieval"
    frames: tuple[Frame, ...] = ()
    embeddings = torch.empty(0)

    def watch(self, chunk: Chunk) -> None:
        self.frames += tuple(chunk.frames)
        self.embeddings = torch.cat([self.embeddings, embed_frames(list(chunk.frames))])

    def memory(self, moment: QueryMoment) -> list[str | Frame]:
        relevance = self.embeddings @ embed_frames([moment.at(moment.frame)])[0]
        redundancy = torch.zeros_like(relevance)
        indices: list[int] = []
        for _ in range(min(self.images, len(self.frames))):
            scores = RELEVANCE_WEIGHT * relevance - (1 - RELEVANCE_WEIGHT) * redundancy
            scores[indices] = -torch.inf
            indices.append(int(scores.argmax()))
            redundancy = torch.maximum(redundancy, self.embeddings @ self.embeddings[indices[-1]])
        retrieved = [self.frames[index] for index in sorted(indices)]
        return [part for frame in retrieved for part in (f"[{frame.time}]", frame)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", help="the dataset root")
    parser.add_argument("out", help="the output directory")
    parser.add_argument("--model", required=True, help="the model's name on the server")
    parser.add_argument("--base-url", help="the server's URL; or set OPENAI_BASE_URL")
    summary = evaluate_model(strategies=[RetrievalMemory, "frames-uniform"], **vars(parser.parse_args()))
    print(tables(summary.results) if summary.results else "", *summary.problems, sep="\n")
    raise SystemExit(bool(summary.unanswered))
