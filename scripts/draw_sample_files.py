"""Draw the sample corpus's PDF and image.

Run with: uv run --with reportlab --with pillow python scripts/draw_sample_files.py
"""

import random

from PIL import Image, ImageDraw
from reportlab.pdfgen.canvas import Canvas

from dojo.kit.sample import FILES

PAGES = [
    [
        "Kestrel Greens annual report.",
        "The farms harvested 118 tonnes of leaves this year.",
        "Lettuce made up three quarters of the harvest.",
    ],
    [
        "Energy and plans.",
        "New lamps cut electricity use by 14 percent.",
        "A third growing hall opens in March.",
    ],
]
TOMATOES = 12


def draw_report() -> None:
    canvas = Canvas(str(FILES / "annual-report.pdf"), invariant=True)
    for page in PAGES:
        for row, line in enumerate(page):
            canvas.drawString(72, 760 - 24 * row, line)
        canvas.showPage()
    canvas.save()


def draw_tomatoes() -> None:
    rng = random.Random(0)
    image = Image.new("RGB", (448, 336), "ivory")
    cells = [(x, y) for x in range(56, 400, 80) for y in range(48, 300, 80)]
    for x, y in rng.sample(cells, TOMATOES):
        centre = (x + rng.randint(-12, 12), y + rng.randint(-12, 12))
        ImageDraw.Draw(image).circle(centre, 26, fill="tomato", outline="darkred", width=2)
    image.save(FILES / "tomatoes.png", optimize=True)


if __name__ == "__main__":
    draw_report()
    draw_tomatoes()
