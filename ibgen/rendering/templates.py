"""Jinja templates: strict, and overridable by the user's own folder, whose templates run in a sandbox."""

import re
import shlex
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePath
from pickle import UnpicklingError

import jinja2
from jinja2.bccache import Bucket
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ibgen.diagnostics import InputError, refusal
from ibgen.model.notices import Where
from ibgen.model.words import counted, figure, listed
from ibgen.reading.text import read_text
from ibgen.resources import cache_folder, is_behind_link, resource_folder


def render_template(name: str, own_folder: Path | None, /, **values: object) -> str:
    """Render `templates/<name>`, or the file of that name in the user's folder.

    Names that end in `.html.j2` or `.svg.j2` are escaped automatically.
    """
    with _blamed(own_folder, values):
        return _environment(own_folder).get_template(name).render(values)


def template_pieces(name: str, own_folder: Path | None, /, **values: object) -> Iterator[str]:
    """`render_template` for a large file, some lines at a time."""
    with _blamed(own_folder, values):
        pieces = _environment(own_folder).get_template(name).generate(values)
        while batch := list(islice(pieces, 10_000)):
            yield "".join(batch)


@contextmanager
def _blamed(own_folder: Path | None, values: Mapping[str, object]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a user's template can fail in any way that Python can
        where = _place_in(own_folder, error)
        if where is None:
            raise
        reason = getattr(error, "message", None) or str(error)
        hint = f"Correct it, or delete it to use the built-in one. It is given {listed(sorted(values), 20)}."
        raise refusal(where, f"the template fails: {reason}", hint) from None


def own_templates(folder: Path) -> list[Path]:
    """Every file of the user's folder that could be loaded as a template."""
    built_in = resource_folder("templates")
    names = [path.relative_to(built_in) for path in built_in.rglob("*.*")]
    return [*folder.rglob("*.j2"), *(folder / top / name for name in names for top in ("", "ibgen"))]


def _markdown_text(text: object) -> str:
    """Text that Markdown shows as it is. Pairs of backticks still mark code."""
    parts = re.split(r"(`[^`|]*`)", str(text))
    special = re.compile(r"([\\`*\[\]<>|&~]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9]))")
    return "".join(part if index % 2 else special.sub(r"\\\1", part) for index, part in enumerate(parts))


class _Loader(jinja2.BaseLoader):
    """The user's folder first. `ibgen/<name>` is always the built-in template, for `include`."""

    def __init__(self, own_folder: Path | None) -> None:
        self._own_folder = own_folder

    def get_source(
        self, environment: jinja2.Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        parts = jinja2.loaders.split_template_path(template) if ".." not in template else []
        built_in = resource_folder("templates").joinpath(*parts[parts[:1] == ["ibgen"] :])
        paths = [built_in]
        # The user's folder may be a whole checkout, whose other files must not reach an output.
        if self._own_folder and (template.endswith(".j2") or built_in.is_file()):
            own = "/".join(parts)
            if not is_behind_link(self._own_folder, own):
                paths.insert(0, self._own_folder / own)
        for path in filter(Path.is_file, paths):
            return read_text(path), str(path), lambda: self._own_folder is None
        rule = "" if template.endswith(".j2") else ": the name of one of your own must end in .j2"
        raise jinja2.TemplateNotFound(template, f"there is no template {template}{rule}")


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Keeps the built-in templates compiled in the user's cache. Where that fails, they only take longer."""

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder))
        # The code also depends on Jinja's version, and on the settings in this file.
        self._compiler = jinja2.__version__ + Path(__file__).read_text("utf-8")

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._compiler + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


class _Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        # Jinja's own rules would let a template read and write files through a path's methods.
        return not isinstance(obj, PurePath) and super().is_safe_attribute(obj, attr, value)


@lru_cache(maxsize=4)
def _environment(own_folder: Path | None) -> jinja2.Environment:
    kind = _Sandbox if own_folder else jinja2.Environment
    cache = None if own_folder else cache_folder()
    environment = kind(
        loader=_Loader(own_folder),
        bytecode_cache=_Compiled(cache / "templates") if cache else None,
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(("html.j2", "svg.j2")),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        counted=counted, figure=figure, listed=listed, md=_markdown_text, sh=shlex.quote
    )
    return environment


def _place_in(own_folder: Path | None, error: Exception) -> Where | None:
    """The innermost line of a user's template that the error passed through."""
    if own_folder is None:
        return None
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, jinja2.TemplateSyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [
        (file, line)
        for file, line in places
        if file.endswith(".j2") and Path(file).is_relative_to(own_folder)
    ]
    return Where(own[-1][0], own[-1][1] or 1) if own else None
