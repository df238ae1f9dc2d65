"""Write man/, completions/ and the typed API from the declared options: `python -m scripts.generate`."""

from pathlib import Path

from scripts import completions, man_pages, typed_api

ROOT = Path(__file__).parent.parent


def generated() -> dict[str, str]:
    """Each file's text, by its path in the repository."""
    return {
        **{f"man/{name}": text for name, text in man_pages.pages().items()},
        **typed_api.files(),
        "completions/spio.bash": completions.bash(),
        "completions/_spio": completions.zsh(),
        "completions/spio.fish": completions.fish(),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        (ROOT / path).write_text(text, encoding="utf-8")
