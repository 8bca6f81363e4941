"""The file and directory names of a dataset. Paths are relative and use forward slashes, as they do in rows."""

# Under the root
MANIFEST_FILE = "manifest.json"
DATASET_CARD_FILE = "README.md"
ASSETS_DIRECTORY = "assets"
CATALOG_DIRECTORY = f"{ASSETS_DIRECTORY}/catalog"
RUNS_DIRECTORY = "runs"
CONTEXTS_DIRECTORY = "contexts"

# Under the root of a release
RELEASE_FILE = "release.json"
CHECKSUMS_FILE = "SHA256SUMS"
CROISSANT_FILE = "croissant.json"
VIEWS_DIRECTORY = "views"  # Only in a hidden test set.

# Under eval/<family>/
QUERIES_FILE = "queries.jsonl"
ABLATIONS_FILE = "queries_ablation.jsonl"
DROPPED_FILE = "dropped.jsonl"
PLANS_FILE = "plans.jsonl"
PLAN_REPORT_FILE = "plans_report.json"
AUDIT_FILE = "audit.md"
STATS_FILE = "stats.json"
FIELD_DICTIONARY_FILE = "README.md"
SPLITS_DIRECTORY = "splits"

# Under an episode directory, contexts/<context_type>/<episode>/
SCENE_FILE = "scene.xml"
HOUSE_FILE = "house.json"
SUBTASKS_FILE = "subtasks.json"
TRAJECTORY_FILE = "traj.h5"
ROWS_FILE = "rows.json"
EXCLUDED_ROWS_FILE = "excluded.json"
ACTION_DIGESTS_FILE = "action_digests.json"
VIDEO_INFO_FILE = "film.json"
STATE_INDEX_FILE = "states/index.json"
QUERY_IMAGES_DIRECTORY = "queries"
FIRST_STATE_ID = "frame_0"
FINAL_STATE_ID = "final_state"


def format_episode_name(house: str, seed: int, twin: str = "") -> str:
    """Return a name such as `builtin_7__2000`, or `builtin_7__3000_a` if `twin` is "a"."""
    return f"{house}__{seed}_{twin}" if twin else f"{house}__{seed}"


def format_query_id(family: str, episode: str, cut_id: str) -> str:
    return f"{family}:{episode}:{cut_id}"


def get_eval_path(family: str) -> str:
    return f"eval/{family}"


def get_views_path(family: str, split: str) -> str:
    return f"{VIEWS_DIRECTORY}/{family}/{split}.jsonl"


def get_run_path(generator: str, seed: int) -> str:
    return f"{RUNS_DIRECTORY}/{generator}_{seed}"


def get_episode_path(context_type: str, episode: str) -> str:
    return f"{CONTEXTS_DIRECTORY}/{context_type}/{episode}"


def get_state_path(cut_id: str) -> str:
    return f"states/{cut_id}.npz"


def get_oracle_actions_path(cut_id: str) -> str:
    return f"oracle/{cut_id}.npz"


def get_query_image_path(cut_id: str, camera: str) -> str:
    return f"{QUERY_IMAGES_DIRECTORY}/{cut_id}_{camera}.png"


def get_video_path(camera: str) -> str:
    return f"{camera}.mp4"
