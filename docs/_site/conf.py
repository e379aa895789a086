"""Sphinx's settings for ``make docs``. The pages are the Markdown files of docs/."""

import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from reference_pages import pages

import statwright

project = html_title = "Statwright"
release = statwright.__version__
extensions = ["myst_parser"]
exclude_patterns = ["_site"]
# These give each heading the anchor that it has on GitHub, so one link serves in both places.
myst_heading_anchors = 3
# Smart quotes would turn the hyphens of a flag into a dash.
smartquotes = False
highlight_language = "text"
html_theme = "furo"
html_static_path, html_css_files = ["static"], ["wide.css"]
html_show_copyright = html_show_sphinx = html_copy_source = html_use_index = False


def write_reference(app) -> None:
    folder = Path(app.srcdir) / "generated"
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in pages().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def setup(app) -> None:
    app.connect("builder-inited", write_reference)
