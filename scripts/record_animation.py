"""Drag h in real JupyterLab, and save the README's animation: python -m scripts.record_animation"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from labcore.homework import course
from tests.support.browser import jupyterlab, slider

with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as lab:
    lab.open(course.labs()[2].notebook().name)
    lab.run_all()
    cell = lab.cell("explore.parzen_curve(")
    handle, frames = slider(cell, "width h"), []
    for key in ["ArrowLeft"] * 8 + ["ArrowRight"] * 18 + ["ArrowLeft"] * 10:
        for _ in range(4):
            handle.press(key)
        lab.page.wait_for_timeout(400)
        shot = Image.open(io.BytesIO(cell.locator(".labcore-live").screenshot())).convert("RGB")
        frames.append(shot.crop((0, 0, 970, shot.height)).quantize(48, Image.Quantize.FASTOCTREE))
path = Path(__file__).parent.parent / "docs/parzen.gif"
frames[0].save(path, save_all=True, append_images=frames[1:], duration=160, loop=0)
