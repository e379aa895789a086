"""Text from the data, made fit to show."""

import re

# Control characters move a terminal's cursor and are illegal in SVG; the direction overrides
# reorder the text around them.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
QUOTED_FLAG = re.compile(r"""(?<!\S)--?[a-z][\w-]*[ =]'[^']*'(?:(?:"'"|\$)?'[^']*')*""")


def visible(text: str) -> str:
    """The text on one line, with each control character spelled out.

    In a flag's quoted value it is spelled as a shell reads it, so that advice can still be pasted.
    """
    if not _UNPRINTABLE.search(text):
        return text
    text = QUOTED_FLAG.sub(lambda flag: _UNPRINTABLE.sub(_for_shell, flag[0]), text)
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def _for_shell(found: re.Match[str]) -> str:
    escapes = "".join(f"\\{byte:03o}" for byte in found[0].encode(errors="replace"))
    return f"'$'{escapes}''"
