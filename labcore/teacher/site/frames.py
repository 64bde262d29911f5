"""A figure as a page holds it: every frame that its controls can ask for."""

from dataclasses import dataclass, field

MEDIA_TYPE = "application/vnd.labcore.film+json"  # in which a kernel hands one over


@dataclass
class PageControl:
    """A control, with its few stops."""

    label: str
    stops: list[str]
    start: int
    is_a_slider: bool


@dataclass
class Frame:
    tiles: list[int]  # places in the film's pictures
    readout: str
    idle: list[int] = field(default_factory=list)  # the dials that have no effect here


@dataclass
class FrameSet:
    """A figure with no controls has no dials, and one frame."""

    dials: list[PageControl]
    legend: list[tuple[str, str]]
    size: tuple[int, int] = (0, 0)  # of a tile, in pixels
    pictures: list[str] = field(default_factory=list)
    frames: dict[str, Frame] = field(default_factory=dict)  # by each dial's stop, such as "3,0"

    @property
    def still(self) -> Frame:
        return self.frames[key_of([dial.start for dial in self.dials])]


def key_of(stops: list[int]) -> str:
    return ",".join(map(str, stops))
