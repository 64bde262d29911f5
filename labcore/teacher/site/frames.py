"""A figure as a page holds it: every frame that its controls can ask for."""

from dataclasses import dataclass, field

MEDIA_TYPE = "application/vnd.labcore.film+json"  # the kernel outputs a FrameSet as this type


@dataclass
class PageControl:
    """A control on a page, with the few values (stops) that it can take."""

    label: str
    stops: list[str]
    start: int
    is_a_slider: bool


@dataclass
class Frame:
    tiles: list[int]  # indices into FrameSet.pictures
    readout: str
    idle: list[int] = field(default_factory=list)  # the dials that have no effect here


@dataclass
class FrameSet:
    """All the frames of one figure. A figure with no controls has no dials, and one frame."""

    dials: list[PageControl]
    legend: list[tuple[str, str]]
    size: tuple[int, int] = (0, 0)  # of a tile, in pixels
    pictures: list[str] = field(default_factory=list)
    frames: dict[str, Frame] = field(default_factory=dict)  # by each dial's stop, such as "3,0"

    @property
    def still(self) -> Frame:
        return self.frames[key_of([dial.start for dial in self.dials])]


def key_of(stops: list[int]) -> str:
    """Return the key in `FrameSet.frames` for these stops, such as "3,0"."""
    return ",".join(map(str, stops))
