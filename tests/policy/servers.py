"""Local policy servers, and actions that lift an object by inverse kinematics."""

import math
import threading
from contextlib import contextmanager, suppress
from itertools import pairwise

import msgpack
import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from datagen.world.kinematics import solve_ik


def encode_message(value):
    def encode_array(array):
        return {b"__ndarray__": True, b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}

    return msgpack.packb(value, default=encode_array)


def decode_message(message):
    def decode_array(fields):
        return np.ndarray(fields[b"shape"], fields[b"dtype"], fields[b"data"]) if b"__ndarray__" in fields else fields

    return msgpack.unpackb(message, object_hook=decode_array)


@contextmanager
def serve_policy(reply, port=0):
    """Yield the URL of a server that sends `reply(request)`: a dict, a text frame, bytes, or None to disconnect."""

    def handle_connection(socket):
        with suppress(ConnectionClosed):
            socket.send(encode_message({}))
            while (response := reply(decode_message(socket.recv()))) is not None:
                socket.send(encode_message(response) if isinstance(response, dict) else response)

    with serve(handle_connection, "127.0.0.1", port, max_size=None, compression=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def plan_lift_actions(joints, base, grasp, yaw):
    """Return arm actions (N, 8) that start at `joints` and lift the object at the world point `grasp`."""
    bearing = math.atan2(grasp[1] - base[1], grasp[0] - base[0])
    azimuth = math.remainder(bearing - base[2], math.tau)
    roll = math.remainder(yaw - bearing, math.pi)

    def solve_waypoint(height, grip):
        joint_positions = np.empty(7)
        assert solve_ik(
            np.array([azimuth, math.dist(base[:2], grasp[:2]), grasp[2] + height, 0, roll]), joint_positions
        )
        return [*joint_positions, grip]

    heights_and_grips = [(0.17, 0), (0.08, 0), (0, 0), (0, 0), (0, 1), (0.15, 1), (0.15, 1)]
    waypoints = [[*joints, 0], *(solve_waypoint(height, grip) for height, grip in heights_and_grips)]
    return np.vstack([np.linspace(start, end, 20) for start, end in pairwise(waypoints)])
