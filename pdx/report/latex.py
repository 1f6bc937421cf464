"""Tables as LaTeX that needs no package. The file compiles alone, and `\\input` works too."""

import unicodedata
from collections.abc import Iterable

from pdx.report.blocks import Table

_OPENING = r"""% Compile this file as it is, or \input it into a document.
\ifdefined\section\let\pdxend\relax\else
\documentclass{article}
\addtolength{\textwidth}{4cm}\addtolength{\oddsidemargin}{-2cm}
\def\pdxend{\end{document}}
\begin{document}
\fi
"""
_CHARACTERS_A_LINE, _ROWS_A_PAGE = 100, 36
_SYMBOLS = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",
    "*": "{*}",
    '"': "''",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "‖": r"$\|$",
    "−": "$-$",
    "–": "--",
    "²": "$^2$",
    "₁": "$_1$",
    "₂": "$_2$",
    "λ": r"$\lambda$",
    "’": "'",
}
_SYMBOLS |= {letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$" for letter in "αβγδεζηθικμνξπρστυφχψω"}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"


def escape(text: str) -> str:
    return "".join(map(_escape, unicodedata.normalize("NFC", " ".join(text.split()))))


def _escape(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    base, *marks = list(unicodedata.normalize("NFD", character))
    latin = character < "ƀ" and " " <= base <= "~" and all(mark in _ACCENTS for mark in marks)
    # pdfLaTeX stops at a character that its fonts lack.
    return character if latin or character in "ßøØæÆœŒłŁı" else f"(U+{ord(character):04X})"


def render(tables: Iterable[Table]) -> str:
    floats = []
    for table in tables:
        for piece in table.pieces(_CHARACTERS_A_LINE):
            for first in range(0, len(piece.rows), _ROWS_A_PAGE):
                floats.append(_float(piece, table.title + ("" if piece.title and not first else " (continued)"), first))
    # LaTeX holds only so many floats back.
    pages = ["\n".join(floats[first : first + 12]) for first in range(0, len(floats), 12)]
    return _OPENING + "\n\\clearpage\n".join(pages) + "\n\\pdxend\n"


def _float(table: Table, title: str, first: int) -> str:
    def alignment(place: int) -> str:
        wraps = max(len(row[place]) for row in table.rows) > 36
        return "r" if place not in table.prose else "p{5cm}" if wraps else "l"

    def stacked(heading: str) -> str:
        return "\\shortstack{" + "\\\\".join(map(escape, heading.split(" "))) + "\\strut}"

    rows = table.rows[first : first + _ROWS_A_PAGE]
    notes = table.notes if first + _ROWS_A_PAGE >= len(table.rows) else ()
    return "\n".join(
        [
            r"\begin{table}[!htp]\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            f"\\caption{{{escape(title)}}}\\smallskip",
            r"\begin{tabular}{" + "".join(map(alignment, range(len(table.columns)))) + "}",
            r"\hline\noalign{\smallskip}",
            " & ".join(map(stacked, table.columns)) + r" \\ \hline\noalign{\smallskip}",
            *(" & ".join(map(escape, row)) + r" \\" for row in rows),
            r"\hline\end{tabular}",
            *(f"\\par\\smallskip{{\\raggedright {escape(note)}\\par}}" for note in notes),
            r"\end{table}",
        ]
    )
