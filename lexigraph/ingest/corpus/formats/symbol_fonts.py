"""The characters that Word's Symbol and Wingdings fonts show, by their codes."""

_PRIVATE_USE = 0xF000  # Word stores a symbol font's code either as it is, or this much higher.
_UNKNOWN = "\ufffd"

_SYMBOL_ROWS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    0x40: "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x61: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    0xE0: "◊⟨®©™∑",
    0xF1: "⟩∫",
}
_WINGDINGS_ROWS = {0x6C: "●", 0x6E: "■□", 0xA7: "▪□", 0xDF: "←→↑↓", 0xE7: "←→↑↓", 0xFB: "✗✓☒☑"}
FONTS = {
    font: {first + at: character for first, row in rows.items() for at, character in enumerate(row)}
    for font, rows in (("symbol", _SYMBOL_ROWS), ("wingdings", _WINGDINGS_ROWS))
}


def shown_character(font: str, code: int) -> str:
    if _PRIVATE_USE <= code <= _PRIVATE_USE + 0xFF:
        code -= _PRIVATE_USE
    if font.lower() not in FONTS or code > 0xFF:
        return chr(code)
    return FONTS[font.lower()].get(code, " " if chr(code).isspace() else _UNKNOWN)
