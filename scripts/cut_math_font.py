"""Cut the pages' font for formulas: python scripts/cut_math_font.py latinmodern-math.otf"""

import sys
from pathlib import Path

from fontTools import subset, ttLib

TARGET = Path(__file__).parent.parent / "labcore/teacher/site/font/labcore-math.woff"
FAMILY = "LabcoreMath"
BLOCKS = [
    (0x20, 0x3FF),  # Latin, accents and Greek
    (0x2000, 0x23FF),  # punctuation, arrows, operators and the parts of brackets
    (0x27E6, 0x27FF),  # angle brackets and long arrows
    (0x1D400, 0x1D4CF),  # bold, italic and script letters
    (0x1D538, 0x1D550),  # double-struck capitals
    (0x1D6A8, 0x1D755),  # bold and italic Greek
]

font = ttLib.TTFont(sys.argv[1], recalcTimestamp=False)
cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=["ssty", "flac", "dtls"]))
cutter.populate(unicodes=[code for first, last in BLOCKS for code in range(first, last + 1)])
cutter.subset(font)
for record in font["name"].names:
    if record.nameID in (1, 3, 4, 6):
        record.string = FAMILY
font["CFF "].cff.fontNames = [FAMILY]
font.flavor = "woff"
font.save(TARGET)
