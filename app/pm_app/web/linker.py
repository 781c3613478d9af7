"""Joining ES modules into one classic script, with no JavaScript tools.

Each module becomes a function that returns its exports and runs on first use. The patterns rely on
Prettier's layout, in which only a top-level statement starts a line with `import` or `export`.
"""

import json
import posixpath
import re
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

_IMPORT = re.compile(
    r'^import (?:(?:\{(?P<names>[^}]*)\}|\* as (?P<whole>[\w$]+)) from )?"(?P<source>[^"]+)";', re.M
)
_EXPORT_LIST = re.compile(
    r'^export (?:\{(?P<names>[^}]*)\}|\*)(?: from "(?P<source>[^"]+)")?;', re.M
)
_EXPORT_DECLARATION = re.compile(
    r"^export (?=(?:const|class|(?:async )?function\*?) (?P<name>[\w$]+)"
    r"|const [{[](?P<names>[\w$,\s]*)[}\]])",
    re.M,
)
_EXPORT_DEFAULT = re.compile(r'^export default (?=")', re.M)
_LATER_IMPORT = re.compile(r'\bimport\("(?P<source>\.[^"]+)"\)')
_WORKER = re.compile(
    r'\bnew Worker\(new URL\("(?P<source>\.[^"]+)", import\.meta\.url\), \{ type: "module" \}\)'
)
_UNSUPPORTED = re.compile(r"^(?:import|export|await)\b.*|\bimport\.meta\b.*", re.M)
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")

_LOADER = """\
const $url = globalThis.document?.currentScript?.src;
const $worker = (path) => {
  if (!$url) throw new Error("this script does not know its own address");
  return new Worker($url, { name: `pm-env:${path}` });
};
const $loaded = {};
const $require = (path) => ($loaded[path] ??= $modules[path]());
const $import = async (path) => $require(path);
"""
_WORKER_START = """\
const $started = globalThis.WorkerGlobalScope && /^pm-env:(.+)/.exec(globalThis.name);
if ($started) $require($started[1]);
"""


class LinkError(Exception):
    """A module of the library uses what a classic script cannot."""


def link(modules: Mapping[str, str], entry: str, global_name: str) -> str:
    """A script that sets one global to the exports of `entry`.

    A Worker that a module starts runs this same script, and its name says which module to run.
    """
    converted = {path: _Module(path, source) for path, source in modules.items()}
    _check_imports({path: module.imports for path, module in converted.items()})
    functions = "".join(f"{json.dumps(path)}: {it.function},\n" for path, it in converted.items())
    script = (
        f'(() => {{\n"use strict";\n{_LOADER}const $modules = {{\n{functions}}};\n'
        f"globalThis.{global_name} = $require({json.dumps(entry)});\n{_WORKER_START}}})();\n"
    )
    # A classic script is decoded as its page is, which need not be as UTF-8.
    return _NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], script)


def _check_imports(imports: Mapping[str, set[str]]) -> None:
    for path, needed in imports.items():
        if missing := needed - imports.keys():
            raise LinkError(f"{path} imports {min(missing)}, which is not in the library")
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        raise LinkError(f"break this circle of imports: {', '.join(error.args[1])}") from None


class _Module:
    def __init__(self, path: str, source: str) -> None:
        self.imports = set[str]()
        self._path, self._exports = path, list[str]()
        body = source
        for pattern, convert in (
            (_IMPORT, self._import),
            (_EXPORT_LIST, self._export_list),
            (_EXPORT_DECLARATION, self._export_declaration),
            (_EXPORT_DEFAULT, self._export_default),
            (_LATER_IMPORT, self._later_import),
            (_WORKER, self._worker),
        ):
            body = pattern.sub(convert, body)
        if left := _UNSUPPORTED.search(body):
            raise LinkError(
                f"{path}: a script cannot hold `{left[0][:60]}`. Use named imports, and export "
                "constants, functions and classes"
            )
        self.function = f"() => {{\n{body}\nreturn {{ {', '.join(self._exports)} }};\n}}"

    def _resolved(self, source: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(self._path), source))

    def _require(self, source: str) -> str:
        self.imports.add(path := self._resolved(source))
        return f"$require({json.dumps(path)})"

    def _import(self, found: re.Match[str]) -> str:
        names = ", ".join(f"{name}: {alias}" for name, alias in _aliases(found["names"] or ""))
        return f"const {found['whole'] or f'{{ {names} }}'} = {self._require(found['source'])};"

    def _export_list(self, found: re.Match[str]) -> str:
        module = self._require(found["source"]) if found["source"] else ""
        if found["names"] is None:
            # First, because a module's own names win.
            self._exports.insert(0, f"...{module}")
        for name, alias in _aliases(found["names"] or ""):
            self._exports.append(f"{alias}: {module}.{name}" if module else f"{alias}: {name}")
        return ""

    def _export_declaration(self, found: re.Match[str]) -> str:
        self._exports += [name for name, _ in _aliases(found["name"] or found["names"])]
        return ""

    def _export_default(self, _: re.Match[str]) -> str:
        self._exports.append("default: $default")
        return "const $default = "

    def _later_import(self, found: re.Match[str]) -> str:
        return f"$import({json.dumps(self._resolved(found['source']))})"

    def _worker(self, found: re.Match[str]) -> str:
        return f"$worker({json.dumps(self._resolved(found['source']))})"


def _aliases(names: str) -> list[tuple[str, str]]:
    """`a, b as c` as pairs of a name and what it is called."""
    return [(words[0], words[-1]) for part in names.split(",") if (words := part.split())]
