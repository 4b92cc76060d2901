"""What is assumed of the platform. Without compile commands, code is read as GCC builds it for 64-bit Linux."""

import re

from synapses.languages._c_family.preprocessing import Conditions

_LINUX = ("__linux__", "__linux", "__ELF__", "__GLIBC__")
_UNIX = ("__unix__", "__unix", "__GNUC__")
_WINDOWS = ("_WIN32", "_WIN64", "WIN32", "WIN64", "_MSC_VER")
_MACRO_FOR_WORD = {
    **dict.fromkeys(("win", "win32", "win64", "windows"), "_WIN32"),
    **dict.fromkeys(("darwin", "macos", "macosx", "osx", "mac"), "__APPLE__"),
    "android": "__ANDROID__",
    "freebsd": "__FreeBSD__",
    "netbsd": "__NetBSD__",
    "openbsd": "__OpenBSD__",
    "bsd": "__FreeBSD__",
    "sunos": "__sun",
    "solaris": "__sun",
    "aix": "_AIX",
    "os390": "__MVS__",
    "haiku": "__HAIKU__",
    "cygwin": "__CYGWIN__",
    "qnx": "__QNX__",
    "fuchsia": "__Fuchsia__",
}
OTHER_PLATFORMS = frozenset((*_WINDOWS, *_MACRO_FOR_WORD.values(), "ANDROID", "MSDOS"))
_PREDEFINED: dict[str, int | None] = {
    **dict.fromkeys((*_LINUX, *_UNIX, "__x86_64__", "__LP64__", "__STDC__", "__KERNEL__"), 1),
    **dict.fromkeys((*OTHER_PLATFORMS, "NDEBUG")),
    "__GNUC__": 12,
    "__GLIBC__": 2,
    "__STDC_VERSION__": 201710,
}
_ALSO_OTHER_THINGS = ("win", "windows", "mac")
"""A header that is named so still announces its functions to all, and that keeps calls of them resolved."""
_WORD_BREAK = re.compile(r"[/_.-]")


def predefined_macros(given: dict[str, int | None]) -> dict[str, int | None]:
    """Each with its number, or with None if it is surely not defined."""
    others = OTHER_PLATFORMS.intersection(name for name, value in given.items() if value)
    macros = _PREDEFINED | dict.fromkeys(_LINUX if others else ())
    if others.intersection(_WINDOWS):
        macros |= dict.fromkeys(_UNIX) | dict.fromkeys(_WINDOWS, 1) | {"_MSC_VER": 1930}
    return macros | given


def conditions_of_path(path: str, is_header: bool) -> Conditions:
    """A file such as `win/clock.c` or `clock_darwin.c` is built for one platform, though no `#if` says so."""
    words = [word for word in _WORD_BREAK.split(path.lower()) if word in _MACRO_FOR_WORD]
    if is_header:
        words = [word for word in words if word not in _ALSO_OTHER_THINGS]
    return tuple(f"defined({_MACRO_FOR_WORD[word]})" for word in words[-1:])
