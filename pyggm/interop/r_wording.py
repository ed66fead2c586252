"""Python's messages in R's terms."""

import re

_PHRASES = {
    "None": "NULL",
    "True": "TRUE",
    "False": "FALSE",
    "NaN": "NA",
    "DataFrame": "data.frame",
    "pyggm.fit_covariance": "fitCovariance",
    "pyggm.fit": "fitGGM",
    "fit_covariance": "fitCovariance",
    "select_graph": "selectGraph",
    "the samples to fit.": "the samples to fitGGM.",
    "listed in .excluded": "marked in nodeTable(fit)$excluded",
    "The error's model attribute": "The condition's $model",
    "The annotation's index": "The annotation's row names",
    "has none of the variables' names": "have none of the variables' names",
    "Make the column of names its index": "Make the column of names its row names",
}
# The first alternative passes over quoted text, which is the user's own.
_PATTERN = re.compile(
    r"""(?<!\w)'[^']*'|"[^"]*"|(?<=\w)=(?=[\w"])|"""
    + "|".join(rf"(?<!\w){re.escape(phrase)}(?!\w)" for phrase in sorted(_PHRASES, key=len, reverse=True))
)


def in_r_terms(message: str) -> str:
    return _PATTERN.sub(lambda match: " = " if match[0] == "=" else _PHRASES.get(match[0], match[0]), message)
