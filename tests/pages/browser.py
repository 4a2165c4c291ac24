"""Checks the pages as a browser shows them, and takes screenshots: browser.py RHOMAP FOLDER."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

RHOMAP, FOLDER = sys.argv[1], Path(sys.argv[2]).resolve()
# A hostlist takes no semicolon, and a browser reads this entity without one.
MARKUP = "</title></svg><script>document.title='ran'</script><img/src=x>&amp\"'"
PLACEMENT_PANELS = ["#machine svg", "#layout .dots", "#traffic path", "#levels .bar i", "#links .bar i"]
STUDY_PANELS = ["#pareto .front circle", "#scaling0 polyline", "#losses td", "#candidates td"]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# The least WCAG contrast of any text against what lies behind it, and the luminance of the page.
CONTRAST = """() => {
    const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
        .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
        .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
    const behind = node => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : luminance(colour);
    };
    const texts = [...document.querySelectorAll("body :not(title)")]
        .filter(node => [...node.childNodes].some(child => child.nodeType === Node.TEXT_NODE));
    const ratios = texts.map(node => {
        const style = getComputedStyle(node);
        const ratio = luminance(node instanceof SVGElement ? style.fill : style.color) / behind(node);
        return Math.max(ratio, 1 / ratio);
    });
    return [Math.min(...ratios), behind(document.body)];
}"""


def write(name, *arguments):
    path = FOLDER / name
    subprocess.run([RHOMAP, *map(str, arguments), "--quiet", "--output", path], check=True)
    return path


def file(name, text):
    (FOLDER / name).write_text(text)
    return FOLDER / name


def pages():
    """Each page, with what must be visible on it and the text that it must hold."""
    job = ["configs/lammps-droplet.toml", "--machine", "topologies/mixed-tree.toml"]
    fast = ["--preset", "fast"]
    maps = [write(f"seed{seed}.map", "plan", *job, *fast, "--seed", seed) for seed in (1, 2)]
    quoted = json.dumps(MARKUP)
    cell = MARKUP.replace('"', '""')
    odd_tasks = file("odd.csv", f'source,target,bytes\n"{cell}",b,5\nb,c,3\nc,d,1\n')
    odd_hosts = file("odd.toml", f"[[nodes]]\nhosts = {json.dumps(MARKUP + '[1-2]')}\ncores_per_socket = 2\n")
    odd_study = file("odd-study.toml", Path("configs/study.toml").read_text().replace('"standard"', quoted))
    large = file("large.toml", '[[nodes]]\nhosts = "n[1-800]"\nsockets = 2\ncores_per_socket = 64\n')
    stencil = ["--pattern", "stencil:50x50x40,periodic", "--machine", large]
    # The most placements that a page takes, with every square of their matrices filled.
    orders = ["\n".join(map(str, random.Random(seed).sample(range(102_400), 100_000))) for seed in range(6)]
    scattered = [f"--placement={file(f'{index}.map', order)}" for index, order in enumerate(orders)]
    return [
        (write("plan.html", "plan", *job), PLACEMENT_PANELS, "old01"),
        (write("both.html", "eval", *job, *(f"--placement={path}" for path in maps)), PLACEMENT_PANELS, "seed2.map"),
        (write("large.html", "plan", *stencil, *fast), PLACEMENT_PANELS, "100,000 tasks"),
        (write("largest.html", "eval", *stencil, *scattered), PLACEMENT_PANELS, "5.map"),
        (write("odd.html", "plan", odd_tasks, "--machine", odd_hosts), PLACEMENT_PANELS, MARKUP),
        (write("study.html", "capacity", "configs/study.toml"), STUDY_PANELS, "deadline: 8 h"),
        (write("odd-study.html", "capacity", odd_study), STUDY_PANELS, MARKUP),
    ]


def check(page, path, panels, text):
    assert path.stat().st_size < 5_000_000
    events = []
    page.set_default_timeout(300_000)
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(path.as_uri())
    assert text in page.locator("body").inner_text()
    assert page.title().startswith("rhomap") and page.locator("script, img").count() == 0
    for scheme, width in [("light", 1280), ("dark", 1280), ("light", 400)]:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        page.screenshot(path=FOLDER / f"{path.stem}-{scheme}-{width}.png", full_page=True)
        contrast, background = page.evaluate(CONTRAST)
        assert contrast >= 4.5 and (background < 0.2) == (scheme == "dark"), (scheme, contrast, background)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, width
        for panel in panels:
            assert page.locator(panel).first.is_visible(), (panel, width)
    assert events == [path.as_uri()], events


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
    for path, panels, text in pages():
        print(f"{path.name}: {path.stat().st_size:,} bytes")
        with browser.new_page() as page:
            check(page, path, panels, text)
