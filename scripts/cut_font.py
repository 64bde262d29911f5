"""Cut the figures' Chinese font out of Noto Sans CJK: python scripts/cut_font.py FONT.ttc"""

import contextlib
import sys
from pathlib import Path

from fontTools import subset, ttLib

ROOT = Path(__file__).parent.parent
FAMILY = "Labcore Sans"

characters = set("，。：；！？（）、《》“”")
for first in range(0xB0, 0xD8):  # the 3,755 common characters of GB 2312
    for second in range(0xA1, 0xFF):
        with contextlib.suppress(UnicodeError):
            characters.add(bytes([first, second]).decode("gb2312"))
for path in (*ROOT.glob("labcore/locale/*/*/*.po"), *ROOT.glob("notebooks/zh/*.ipynb")):
    characters |= {each for each in path.read_text(encoding="utf-8") if each > "\u2fff"}

fonts = ttLib.TTCollection(sys.argv[1], recalcTimestamp=False).fonts
font = next(each for each in fonts if each["name"].getDebugName(1) == "Noto Sans CJK SC")
cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], name_IDs=["*"]))
cutter.populate(text="".join(characters))
cutter.subset(font)
for record in font["name"].names:
    if record.nameID in (1, 3, 4, 6, 16):
        record.string = FAMILY.replace(" ", "") if record.nameID == 6 else FAMILY
font["CFF "].cff.fontNames = [FAMILY.replace(" ", "")]
font.save(ROOT / "labcore/explore/font/labcore-sans.otf")
