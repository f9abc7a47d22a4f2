"""What NetBox's exports have in common: the pages of its REST API, and the way that it shows a name."""

import json
import re
from typing import Any, NamedTuple

from ibgen.diagnostics import refusal
from ibgen.model.notices import Where

_WITH_DETAIL = re.compile(r"(.*?\S) \((.*)\)")


class ApiPage(NamedTuple):
    #: The objects as JSON gives them, unchecked.
    objects: list[Any]
    #: How many NetBox says that there are on all pages, or 0.
    total: int


def api_page(text: str, file: str, hint: str) -> ApiPage:
    """One answer of the REST API, or a bare list of its objects. `hint` says what to save instead."""
    try:
        page = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise refusal(Where(file, getattr(error, "lineno", 0)), "this is not whole JSON", hint) from None
    match page:
        case list(objects):
            return ApiPage(objects, 0)
        case {"results": list(objects), **rest}:
            if isinstance(total := rest.get("count", 0), int):
                return ApiPage(objects, total)
            raise refusal(Where(file), "the `count` of this JSON is not a whole number", hint)
    raise refusal(Where(file), "this JSON has no `results`, so NetBox may have refused the request", hint)


def with_detail(name: str, detail: str) -> str:
    """NetBox shows a device's asset tag, a port's label or a rack's facility id after the name."""
    return f"{name} ({detail})" if detail else name


def name_and_detail(shown: str) -> tuple[str, str]:
    """What `with_detail` was given. A detail is free text, and may have brackets of its own."""
    match = _WITH_DETAIL.fullmatch(shown)
    return (match[1], match[2]) if match else (shown, "")
