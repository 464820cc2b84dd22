"""Explain an exception in a feature, and find the line of the feature file that caused it."""

import re
import traceback

from flockstep.checks import watch
from flockstep.checks.behaviour import FailsOnly
from flockstep.checks.runners import out_of_memory
from flockstep.checks.wording import find_line, nearest, quoted
from flockstep.errors import FeatureError
from flockstep.feature import CHAINED_ASSIGNMENT
from flockstep.loading import FILE_NAME
from flockstep.steps import Step

# The first pattern that matches "ErrorType: its message" gives the advice.
ADVICE = {
    r"contains NaN|float NaN to integer|non-finite values|value of NA is ambiguous"
    r"|'float' (object|and 'str')|type 'float' (is|has)|NA or inf|invalid document": (
        "Some values are missing. Fill them first (NullFiller, SimpleImputer), or use "
        "operations on whole columns, such as `.str`, that pass them through."
    ),
    r"contains infinity": "An earlier step gives infinity. Replace it with a missing value.",
    r"could not convert string|non-numeric data|operation '\w+' not supported for dtype 'str'": (
        "This step needs numbers and gets text. Map or encode the text first."
    ),
    r"truth value of a": "`if`, `and` and `or` take one value. For columns use np.where, & and |.",
    r"not '?Series|convert the series"
    r"|'Series' object has no attribute '(lower|upper|split|strip|\w+swith|year|month)'": (
        "The function gets the whole column, not one value. Use NumPy, `.str` or `.dt` on it, or "
        "`.map` to work value by value."
    ),
    r"unknown categories": "Add these values to `categories`, or set `handle_unknown`.",
    r"'Series' object has no attribute '(columns|assign|iterrows)'|No axis named 1": (
        "An input that is one name arrives as a Series. Put it in a list to get a DataFrame."
    ),
    r"'DataFrame' object has no attribute '(str|dt|cat)'": (
        "An input that is a list arrives as a DataFrame. Pick the column first."
    ),
    r"'numpy.ndarray' object has no attribute|only integers, slices": (
        "The step before this one returns a bare array. Use NumPy on it, or name it with "
        "NamedFramer."
    ),
    r"only use .str accessor.*datetime": "The column holds dates. Use `.dt`, as in `.dt.month`.",
    r"unseen labels": "LabelEncoder can't take a new category. Use OrdinalEncoder, or no encoder.",
    r"only use .dt accessor": "Convert the column first, with pd.to_datetime.",
    r"unexpected keyword argument 'sparse'": "scikit-learn now calls that `sparse_output`.",
    r"unexpected keyword argument 'method'": "pandas now has `.ffill()` for that.",
    r"Invalid value .* for dtype": "The column can't hold that value. Convert it first: `.astype`.",
    r"no callable \w+ method": "The column holds objects. Convert it first: `.astype(float)`.",
    r"read-only": "pandas hands out read-only arrays. Take a copy: `.to_numpy(copy=True)`.",
    r"^(ModuleNotFound|Import)Error": (
        "A feature is one file. It can import the standard library and any package that is "
        "installed beside Flockstep; the editor lists them. Check the name, or ask whoever runs "
        "Flockstep to install the package."
    ),
    r"^NameError": "Import or define that name in this file.",
    r"^RecursionError": "A function calls itself without end.",
    r"^EOFError": "A feature can't ask for input.",
}
GENERAL_ADVICE = "`print` shows what each step gets: its output appears with this result."


def explain(error: BaseException, source: str, inputs: list[str]) -> FeatureError:
    if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
        return FeatureError(
            f"The file is not valid Python: {error.msg}.",
            "Look at this line and the one before it.",
            error.lineno,
        )
    if isinstance(error, FailsOnly) and error.__cause__:
        cause = explain(error.__cause__, source, inputs)
        message = f"The feature fails {error.circumstance}. {cause.message}"
        return FeatureError(message, error.advice or cause.advice, cause.line)
    message, advice = _describe(error, source, inputs)
    return FeatureError(message, advice, _line(error, source))


def _describe(error: BaseException, source: str, inputs: list[str]) -> tuple[str, str]:
    text = f"{type(error).__name__}: {_first_lines(error)}".removesuffix(": ")
    if isinstance(error, MemoryError) or "Cannot allocate memory" in text:
        error = out_of_memory()
    if isinstance(error, FeatureError):
        return error.message, error.advice
    if isinstance(error, CHAINED_ASSIGNMENT):
        return (
            "A chained assignment changes only a temporary copy, so it has no effect.",
            'Write `df.loc[rows, "column"] = value`, or assign the result rather than use '
            "inplace=True.",
        )
    if isinstance(error, SystemExit):
        return "The feature calls exit().", "Return values rather than exiting."
    if watch.is_watching() and (act := _forbidden_act(error)):
        return f"The feature tries to {act}.", watch.ADVICE
    if isinstance(error, KeyError) and error.args:
        return text, _missing_key(error.args[0], source, inputs)
    known = (advice for pattern, advice in ADVICE.items() if re.search(pattern, text))
    return text, next(known, GENERAL_ADVICE)


def _first_lines(error: BaseException) -> str:
    return " ".join(str(error).strip().split("\n")[:2])[:400]


def _forbidden_act(error: BaseException) -> str:
    """The action that the sandbox blocked in a library that the feature called, or ""."""
    if isinstance(error, PermissionError | FileNotFoundError) and error.filename:
        return f"open the file “{error.filename}”"
    if "urlopen error" in str(error):
        return "use the network"
    if "can't start new thread" in str(error):
        return "start a thread"
    return "do something that confinement forbids" if isinstance(error, PermissionError) else ""


def _missing_key(key: object, source: str, inputs: list[str]) -> str:
    if isinstance(key, int) and re.search(rf"\w\[{key}\]", source):
        return f"pandas takes [{key}] as a label. For a position, write `.iloc[{key}]`."
    if isinstance(key, str) and (re.search(quoted(key), source) or "index" in key):
        if key in inputs:
            return (
                f"This step gets no column “{key}”. An input that is one name arrives as a "
                "Series, and a later step gets only what the step before it returns."
            )
        close = nearest(key, inputs)
        hint = f"Did you mean “{close}”?" if close else "Add any other to `input`."
        return f"The transformer gets only its input: {', '.join(inputs[:12])}. {hint}"
    return "A lookup was given a key that it doesn't have. Use `.map` or `.get`, which allow that."


def _line(error: BaseException, source: str) -> int | None:
    """The innermost line of the file; for an error inside a library, the step's line."""
    if isinstance(error, FeatureError) and error.line:
        return error.line
    line = None
    patterns: list[str] = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == FILE_NAME:
            line = number
        elif type(step := frame.f_locals.get("self")) is Step:
            name = getattr(step.transformer, "__name__", type(step.transformer).__name__)
            patterns.insert(0, rf"\b{re.escape(name)}\b")
    if isinstance(error, FeatureError) and " rows and returns " in error.message:
        patterns.append(r"dropna|drop_duplicates|groupby|merge|query|head\(|unique")
    return line or find_line(source, *patterns)
