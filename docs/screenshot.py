"""Make the README's animation from the running app: `python -m docs.screenshot`."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from tests.dragging import dial, drag
from tests.driving import new_page, running_browser, running_server, visit

SHARES = np.linspace(0.84, 0.3, 16)  # of the slider's track
SIZE = (1024, 560)
N_COLOURS = 64
MILLISECONDS, PAUSE_MILLISECONDS = 110, 1100


def frames_of_a_drag() -> list[Image.Image]:
    frames = []
    with running_server() as server, running_browser() as browser:
        page = new_page(browser)
        visit(page, f"{server.url}/shrinkage")
        for share in SHARES:
            drag(page, dial(page), share)
            picture = page.screenshot(clip={"x": 0, "y": 0, "width": 1280, "height": 700})
            frames.append(
                Image.open(io.BytesIO(picture)).convert("RGB").resize(SIZE, Image.LANCZOS)
            )
    return frames


if __name__ == "__main__":
    frames = frames_of_a_drag()
    # One palette for all, so that a frame stores only what has moved.
    palette = frames[0].quantize(N_COLOURS, Image.Quantize.FASTOCTREE)
    there = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    first, *others = there + there[-2:0:-1]
    one_way = [PAUSE_MILLISECONDS] + [MILLISECONDS] * (len(there) - 2)
    path = Path(__file__).with_suffix(".gif")
    first.save(path, save_all=True, append_images=others, duration=2 * one_way, loop=0)
