"""Functions that return a modified copy of a house. Additions and removals are recorded in `House.edits`."""

from dataclasses import replace

from datagen.world.house import Finish, Furniture, House, HouseEdit, Room, SceneObject

_PLAIN_FINISH = Finish((1.0, 1.0, 1.0))
_SINGLE_ROOM_POLYGON = ((-1.0, -2.0), (3.0, -2.0), (3.0, 2.0), (-1.0, 2.0))


def add_body(house: House, body: Furniture | SceneObject, reason: str) -> House:
    house = replace(house, edits=(*house.edits, HouseEdit("added", body.name, reason)))
    if isinstance(body, SceneObject):
        return replace(house, objects=(*house.objects, body))
    return replace(house, furniture=(*house.furniture, body))


def set_starts_open(house: House, name: str) -> House:
    """Return `house` with the mechanism of the furniture `name` initially open."""
    furniture = tuple(replace(item, starts_open=True) if item.name == name else item for item in house.furniture)
    return replace(house, furniture=furniture)


def add_button_lamp(house: House, name: str) -> House:
    """Return `house` with a lamp around the button of the appliance `name`."""
    furniture = tuple(replace(item, has_lamp=True) if item.name == name else item for item in house.furniture)
    return replace(house, furniture=furniture)


def remove_bodies(house: House, names: set[str], reason: str) -> House:
    """Return `house` without the bodies in `names` and all bodies that they support, directly or indirectly."""
    if get_supported_bodies(house, names):
        import networkx

        bodies: tuple[Furniture | SceneObject, ...] = (*house.furniture, *house.objects)
        support_graph = networkx.DiGraph((body.on, body.name) for body in bodies if body.on)
        names = names.union(*(networkx.descendants(support_graph, name) for name in names if name in support_graph))
    return replace(
        house,
        furniture=tuple(item for item in house.furniture if item.name not in names),
        objects=tuple(obj for obj in house.objects if obj.name not in names),
        edits=(*house.edits, *(HouseEdit("removed", name, reason) for name in sorted(names))),
    )


def get_supported_bodies(house: House, furniture_names: set[str]) -> set[str]:
    """Return the names of the bodies that stand directly on one of `furniture_names`."""
    bodies: tuple[Furniture | SceneObject, ...] = (*house.furniture, *house.objects)
    return {body.name for body in bodies if body.on in furniture_names}


def create_single_furniture_house(furniture: Furniture) -> House:
    """Return a one-room house with only `furniture`, for measuring its capacity.

    `furniture` must stand at the origin and face +x.
    """
    return House(
        "bare",
        (Room(furniture.room, "room", "room", _SINGLE_ROOM_POLYGON, _PLAIN_FINISH, _PLAIN_FINISH),),
        (),
        (furniture,),
        (),
    )
