"""Turn whatever was given as a transformer into steps that fit and transform."""

import inspect
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from flockstep import frames
from flockstep.eng.learner import Learner
from flockstep.errors import FeatureError

Form = Callable[[Any], Any]
FORMS: tuple[Form, ...] = (
    frames.as_given,
    frames.as_series,
    frames.as_frame,
    frames.as_array,
    frames.as_2d_array,
)
# Older pandas raised TypeError for `frame[:, 0]`, and feature files rely on that being retried.
WRONG_FORM = (ValueError, TypeError, pd.errors.InvalidIndexError)
# The attributes in which wrappers, ours and scikit-learn's, keep their inner transformers.
WRAPPED = ("transformer", "steps", "transformers", "transformer_list")
ABOUT_SHAPE = re.compile(r"Expected (a )?2|1-dimensional|Reshape your data|slice\(None")


class Step:
    """One function or transformer. Its input is tried in each of `FORMS` until one works."""

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer
        self.form: Form = frames.as_given

    def fit_transform(self, data: Any, y: Any) -> Any:
        _mend_defaults(self.transformer, y)
        errors: list[Exception] = []
        for form in self._forms():
            self.form = form
            try:
                if _is_transformer(self.transformer):
                    fit(self.transformer, form(data), y)
                result = self.transform(data)
            except pd.errors.IntCastingNaNError:
                raise  # as an array, the cast would silently turn NaN into garbage
            except Exception as error:
                if not errors and not isinstance(error, WRONG_FORM):
                    raise
                errors.append(error)
                continue
            # A vectorizer accepts a DataFrame without an error, but treats it as a single text.
            is_doubtful = errors or _sklearn_name(self.transformer).endswith("Vectorizer")
            if not is_doubtful or frames.shape_of(result)[:1] in ((), frames.shape_of(data)[:1]):
                return result
            errors.append(ValueError("Expected 1-dimensional input, such as one column of text"))
        # Errors about shape come from our retries. The first other error is the feature's own.
        raise next((error for error in errors if not ABOUT_SHAPE.search(str(error))), errors[0])

    def transform(self, data: Any) -> Any:
        call = self.transformer.transform if _is_transformer(self.transformer) else self.transformer
        return frames.ungroup(call(self.form(data)), data)

    def names(self, given: list[str] | None, result: Any) -> list[str] | None:
        """The names of the result's columns, carried through steps that return bare arrays."""
        if names := frames.own_names(result):
            return names
        try:
            return [str(name) for name in self.transformer.get_feature_names_out(given)]
        except (AttributeError, TypeError, ValueError):
            width = math.prod(frames.shape_of(result)[1:])
            return given if given and len(given) == width else None

    def _forms(self) -> Iterator[Form]:
        yield from FORMS
        if _is_encoder(self.transformer):  # an encoder can't sort a mix of text and numbers
            yield _as_text


class Chain:
    """Steps run in sequence. After a fit, `names` has the result's column names, if any."""

    def __init__(self, transformer: Any) -> None:
        self.steps = [Step(part) for part in _flatten(transformer)]
        self.names: list[str] | None = None

    @property
    def readable(self) -> bool:
        return all(is_readable(step.transformer) for step in self.steps)

    def fit(self, data: Any, y: Any) -> tuple[Any, int]:
        """Fit, and return the result for the first n rows, and n.

        Finding the form of input that a step accepts takes a transform of every row. A `Learner`
        accepts any form, so if it is the only step, it transforms just one row.
        """
        if len(self.steps) != 1 or not isinstance(learner := self.steps[0].transformer, Learner):
            return self.fit_transform(data, y), len(data)
        first = learner.fit(data, y).transform(data.iloc[:1])
        self.names = frames.own_names(first)
        return first, len(first)

    def fit_transform(self, data: Any, y: Any) -> Any:
        self.names = frames.own_names(data)
        for step in self.steps:
            data = step.fit_transform(data, y)
            self.names = step.names(self.names, data)
        return data

    def transform(self, data: Any) -> Any:
        for step in self.steps:
            data = step.transform(data)
        return data


def is_readable(transformer: Any) -> bool:
    """False if the transformer, or any that it wraps, has `readable = False`."""
    if isinstance(transformer, list | tuple):
        return all(map(is_readable, transformer))
    if not _is_transformer(transformer):
        return True
    wrapped = (getattr(transformer, name, None) for name in WRAPPED)
    return getattr(transformer, "readable", True) is not False and all(map(is_readable, wrapped))


def fit(transformer: Any, data: Any, y: Any) -> None:
    """Fit, passing the labels if `fit` takes them."""
    signature = inspect.signature(transformer.fit)
    if y is not None and _accepts(signature, data, y):
        transformer.fit(data, y)
    elif y is not None and "y" in list(signature.parameters)[1:]:  # a LabelEncoder's data is `y`
        transformer.fit(data, y=y)
    elif _accepts(signature, data):
        transformer.fit(data)
    else:
        transformer.fit(data, None)


def _accepts(signature: inspect.Signature, *arguments: Any) -> bool:
    try:
        signature.bind(*arguments)
    except TypeError:
        return False
    return True


def _flatten(transformer: Any) -> Iterator[Any]:
    if transformer is None:
        return
    if isinstance(transformer, list):
        for part in transformer:
            yield from _flatten(part)
    elif isinstance(transformer, tuple):
        yield _subset(transformer)
    elif isinstance(transformer, type) and _is_transformer(transformer):
        name = transformer.__name__
        raise FeatureError(f"The transformer {name} is a class.", f"Call it: `{name}()`.")
    elif _is_transformer(transformer) or callable(transformer):
        yield transformer
    else:
        raise FeatureError(
            f"A {type(transformer).__name__} can't be a transformer.",
            "Give a function, an object with `fit` and `transform`, a list of those, or None.",
        )


def _subset(step: tuple[Any, ...]) -> Any:
    from flockstep.eng import SubsetTransformer  # only now is scikit-learn needed

    if len(step) not in (2, 3) or _is_transformer(step[0]):
        raise FeatureError(
            "A tuple among the steps must be (input, transformer) or (input, transformer, alias).",
            "To run steps in turn, put them in a list.",
        )
    return SubsetTransformer(*step)


def _is_transformer(thing: Any) -> bool:
    return hasattr(thing, "fit") and hasattr(thing, "transform")


def _is_encoder(thing: Any) -> bool:
    return _sklearn_name(thing) in ("OneHotEncoder", "OrdinalEncoder")


def _sklearn_name(thing: Any) -> str:
    """A scikit-learn object's class name, or "". Comparing names avoids importing scikit-learn."""
    return type(thing).__name__ if type(thing).__module__.startswith("sklearn.") else ""


def _as_text(data: Any) -> pd.DataFrame:
    return frames.as_frame(data).astype(str)


def _mend_defaults(transformer: Any, y: Any) -> None:
    """Change the scikit-learn defaults that would make a valid feature fail."""
    parts = [transformer]
    if _sklearn_name(transformer):
        parts += transformer.get_params(deep=True).values()
    elif _is_transformer(transformer):
        parts += getattr(transformer, "__dict__", {}).values()
    for part in parts:
        kind = _sklearn_name(part)
        if kind == "MissingIndicator":
            part.error_on_new = False
        elif kind == "TargetEncoder" and part.target_type == "auto":
            # "auto" would treat whole-number prices as classes
            if type(y) is pd.Series and y.dtype.kind == "f":
                part.target_type = "continuous"
        # The training rows may lack a category, so allow new ones unless `categories` is given.
        elif _is_encoder(part) and part.handle_unknown == "error" and type(part.categories) is str:
            if kind == "OneHotEncoder":
                part.handle_unknown = "ignore"
            else:
                part.handle_unknown = "use_encoded_value"
                part.unknown_value = -2 if part.encoded_missing_value == -1 else -1
