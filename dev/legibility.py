"""Score how well an open-vocabulary model names the objects in a dataset's videos.

    python dev/legibility.py crop ROOT CROP_DIRECTORY
    python dev/legibility.py score CROP_DIRECTORY

`score` needs torch, transformers, sentencepiece and pillow, and not this package, so it can run in a separate
environment. The noun of every catalog object is a candidate label for every crop. Accuracy is reported per crop, and
per object from the mean similarity of its crops, as a viewer of the video would judge it.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

MODEL_ID = "google/siglip-base-patch16-224"
INPUT_SIZE_PX = 224
BATCH_SIZE = 16
CAMERA = "exo_camera_1"
FRAME_STRIDE = 25


def save_crops(root: Path, crop_directory: Path, crops_per_object: int, best_view_only: bool) -> None:
    """Save up to `crops_per_object` crops of one object per category and episode of `root` to `crop_directory`.

    The frames are drawn at random from those in which the object is clearly visible. With `best_view_only`, the only
    frame is the one in which a resting object of the category covers the most pixels.
    """
    from datagen.dataset import layout
    from datagen.dataset.reader import Dataset
    from datagen.dataset.video import decode_frames
    from datagen.planning.sightings import MIN_SIGHTING_OBJECT_PX
    from datagen.render.raster import Rasteriser
    from datagen.render.visibility.scene_query import compute_episode_sightings
    from datagen.sim.scene import Scene
    from datagen.world.catalog import OBJECTS, get_object_spec

    for kind in OBJECTS.values():
        (crop_directory / kind.noun).mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    for reader in Dataset.open(root).list_episode_readers():
        scene = Scene.load(reader.directory, reader.load_house())
        qpos = reader.load_trajectory_array("qpos")
        rasteriser = Rasteriser(scene.model)
        views_by_noun = defaultdict(list)
        nouns = {scene.model.body(obj.name).id: get_object_spec(obj).noun for obj in scene.house.objects}
        bodies_by_frame = {frame: set(nouns) for frame in range(0, len(qpos), FRAME_STRIDE)}
        if best_view_only:
            sightings = sorted(compute_episode_sightings(reader), key=lambda sighting: sighting.pixel_count)
            bodies = [(scene.model.body(sighting.body).id, sighting.best_frame) for sighting in sightings]
            bodies_by_frame = defaultdict(set)
            # Sightings are in ascending pixel count, so the largest one of a noun overwrites the others.
            best_views = {nouns[body]: (body, frame) for body, frame in bodies if body in nouns}
            for body, frame in best_views.values():
                bodies_by_frame[frame].add(body)
        for frame, candidate_bodies in bodies_by_frame.items():
            geom_ids = rasteriser.render_geom_ids(qpos[frame], CAMERA)
            body_ids = np.where(geom_ids < 0, -1, scene.geom_root_body_ids[geom_ids])
            pixel_counts = np.bincount(body_ids.ravel() + 1)[1:]
            visible_bodies = set(np.flatnonzero(pixel_counts >= MIN_SIGHTING_OBJECT_PX))
            for body in visible_bodies & candidate_bodies:
                if box := _compute_crop_box(body_ids == body):
                    views_by_noun[nouns[body]].append((frame, box, body))
        for noun, views in views_by_noun.items():
            rng.shuffle(views)
            _, _, selected_body = views[0]
            selected_views = [(frame, box) for frame, box, body in views if body == selected_body]
            for frame, box in selected_views[:crops_per_object]:
                (image,) = decode_frames(reader.directory / layout.get_video_path(CAMERA), [frame])
                Image.fromarray(image).crop(box).save(crop_directory / noun / f"{reader.name}_{frame}.png")


def _compute_crop_box(mask: np.ndarray) -> tuple[int, int, int, int] | None:
    """Return a square (left, top, right, bottom) around `mask` with a margin, or None if it exceeds the image."""
    rows, columns = np.nonzero(mask)
    half_size = round(0.65 * max(np.ptp(rows), np.ptp(columns)))
    x, y = (int(axis.min() + axis.max()) // 2 for axis in (columns, rows))
    is_inside_image = half_size <= x <= mask.shape[1] - half_size and half_size <= y <= mask.shape[0] - half_size
    return (x - half_size, y - half_size, x + half_size, y + half_size) if is_inside_image else None


def compute_similarities(crops: list[Path], nouns: list[str]) -> np.ndarray:
    """Return the cosine similarities of the image and text embeddings, with shape (len(`crops`), len(`nouns`))."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(MODEL_ID).eval()
    tokenizer = AutoTokenizer.from_pretrained(MODEL_ID)
    prompts = [f"a photo of {'an' if noun[0] in 'aeiou' else 'a'} {noun}." for noun in nouns]
    with torch.inference_mode():
        tokens = tokenizer(prompts, padding="max_length", max_length=64, return_tensors="pt")
        text_embeddings = torch.nn.functional.normalize(model.text_model(tokens["input_ids"]).pooler_output)
        batches = torch.from_numpy(np.stack([_load_model_input(path) for path in crops])).split(BATCH_SIZE)
        image_embeddings = torch.cat([model.vision_model(batch).pooler_output for batch in batches])
    return np.asarray(torch.nn.functional.normalize(image_embeddings) @ text_embeddings.T)


def _load_model_input(path: Path) -> np.ndarray:
    """Return the image at `path` preprocessed as in training: bicubic resize, channels first, range [-1, 1]."""
    with Image.open(path) as image:
        resized = image.convert("RGB").resize((INPUT_SIZE_PX, INPUT_SIZE_PX), Image.Resampling.BICUBIC)
    return np.array(resized, np.float32).transpose(2, 0, 1) / 127.5 - 1


def score_crops(crop_directory: Path) -> None:
    """Print the classification accuracy on the crops in `crop_directory`, per crop and per object."""
    crops = sorted(crop_directory.glob("*/*.png"))
    nouns = sorted(path.name for path in crop_directory.glob("*/"))
    if not crops:
        raise SystemExit(f"there are no crops in {crop_directory}; create them with the `crop` subcommand")
    crop_predictions = []
    similarities_by_object = defaultdict(list)
    for path, similarities in zip(crops, compute_similarities(crops, nouns), strict=True):
        noun = path.parent.name
        episode = path.stem.rpartition("_")[0]
        crop_predictions.append((noun, nouns[similarities.argmax()]))
        similarities_by_object[noun, episode].append(similarities)
    object_predictions = [
        (noun, nouns[np.mean(similarities, axis=0).argmax()])
        for (noun, _), similarities in similarities_by_object.items()
    ]
    _print_accuracy("crops", crop_predictions)
    _print_accuracy("objects", object_predictions)


def _print_accuracy(unit: str, predictions: list[tuple[str, str]]) -> None:
    """Print the overall and per-category accuracy of `predictions`, which are (expected, predicted) nouns."""
    correct_count = sum(expected == predicted for expected, predicted in predictions)
    accuracy = correct_count / len(predictions)
    categories = sorted({expected for expected, _ in predictions})
    print(f"{correct_count} of {len(predictions)} {unit} ({accuracy:.0%}), of {len(categories)} categories")
    for category in categories:
        counts = Counter(predicted for expected, predicted in predictions if expected == category)
        mistakes = ", ".join(f"{noun} {count}" for noun, count in counts.most_common() if noun != category)
        print(f"  {category:<16}{counts[category]:>3}/{counts.total():<4}{mistakes}".rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    subparsers = parser.add_subparsers(dest="subcommand", required=True)
    crop_parser = subparsers.add_parser("crop")
    crop_parser.add_argument("root", type=Path)
    crop_parser.add_argument("crop_directory", type=Path)
    crop_parser.add_argument("--crops-per-object", type=int, default=5, help="maximum crops per object (default: 5)")
    crop_parser.add_argument("--best", action="store_true", help="crop only the largest view of a resting object")
    subparsers.add_parser("score").add_argument("crop_directory", type=Path)
    args = parser.parse_args()
    if args.subcommand == "crop":
        save_crops(args.root, args.crop_directory, args.crops_per_object, args.best)
    else:
        score_crops(args.crop_directory)


if __name__ == "__main__":
    main()
