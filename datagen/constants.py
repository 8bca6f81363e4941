"""The frame rate, action size and cameras that every dataset shares."""

FPS = 25
FRAME_DURATION_S = 1 / FPS
ACTION_DIM = 11  # the base's x, y and yaw, seven joints, and the gripper
CAMERAS = ("exo_camera_1", "exo_camera_2", "wrist_camera")
