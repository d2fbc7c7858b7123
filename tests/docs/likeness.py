"""Whether what the manual shows is what there is."""

import re
from typing import Any

GAP = re.compile(r"(//|#|--)? *…")


def lines_of(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def is_excerpt(shown: str, whole: str) -> bool:
    """The shown lines come together, spacing apart. `…` stands for any text or, on a line of its own, any lines."""
    pattern = "".join(
        r"(?:.*\n)*?" if GAP.fullmatch(line) else ".*".join(map(re.escape, line.split("…"))) + "\n"
        for line in lines_of(shown)
    )
    return bool(re.search("(?m)^" + pattern, "".join(line + "\n" for line in lines_of(whole))))


def has_shape(shown: Any, value: Any) -> bool:
    """The value has every field that is shown, with the same type."""
    if isinstance(shown, dict):
        return isinstance(value, dict) and all(key in value and has_shape(shown[key], value[key]) for key in shown)
    if isinstance(shown, list):
        return isinstance(value, list) and all(any(has_shape(item, other) for other in value) for item in shown)
    return type(shown) is type(value) or {type(shown), type(value)} == {int, float}


def holds_shape(shown: Any, value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return has_shape(shown, value) or any(holds_shape(shown, item) for item in inner)
