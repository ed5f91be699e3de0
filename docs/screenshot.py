"""Make the README's animation from the running app: `python -m docs.screenshot`."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from tests.dragging import drag
from tests.driving import new_page, running_browser, running_server, visit

# Each page, the shares of its slider's track that are shown, and the milliseconds for each.
DRAGS = [
    ("shrinkage", [*np.linspace(0, 1, 21), *np.linspace(0.95, 0.66, 6)], 180),
    ("closed-form", np.linspace(0, 1, 8), 450),
]
SIZE = (1024, 576)
N_COLOURS = 96
PAUSE_MILLISECONDS = 2200


def frames_of_a_drag(page, shares) -> list[Image.Image]:
    frames = []
    for share in shares:
        drag(page, page.locator(".slider input"), share)
        picture = page.screenshot()
        frames.append(Image.open(io.BytesIO(picture)).convert("RGB").resize(SIZE, Image.LANCZOS))
    page.mouse.up()
    # One palette for a page, so that a frame stores only what has moved.
    palette = frames[-1].quantize(N_COLOURS, Image.Quantize.FASTOCTREE)
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


if __name__ == "__main__":
    frames, durations = [], []
    with running_server() as server, running_browser() as browser:
        page = new_page(browser)
        page.emulate_media(reduced_motion="reduce")
        for path, shares, milliseconds in DRAGS:
            visit(page, f"{server.url}/{path}")
            frames += frames_of_a_drag(page, shares)
            durations += [milliseconds] * (len(shares) - 1) + [PAUSE_MILLISECONDS]
    durations[0] = PAUSE_MILLISECONDS
    path = Path(__file__).with_suffix(".gif")
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, loop=0)
