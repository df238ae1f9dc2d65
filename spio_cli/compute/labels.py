"""A kernel in words, such as "hell 64 reordered" or "csr packed"."""

from typing import Any


def kernel_label(layout: str, options: dict[str, Any], algorithm: str) -> str:
    words = {
        "partition": "{}", "ell_width": "width {}", "hack_size": "{}", "reorder_rows": "reordered", "slice_size": "{}",
        "sort_window": "sorted in {}", "pitch_align": "pitch {}", "block": "{0[0]}×{0[1]}", "order": "by {}",
        "reorder": "after {}",
    }  # fmt: skip
    parameters = [word.format(options[name]) for name, word in words.items() if name in options]
    return " ".join([layout, *parameters, *([] if algorithm == "default" else [algorithm])])
