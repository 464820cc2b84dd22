"""The workbench's query parameters, which pages and the API share."""

from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from flockstep.errors import InputError
from flockstep_explain.workbench.models import Trend
from flockstep_platform.api.serializers import Plain

MAX_CONDITIONS = 20


class OutputParameters(Plain):
    output = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="For a multiclass target: the class's number, from 0.",
    )


class PartParameters(OutputParameters):
    part = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="The number of one of the feature's columns. By default, its most important.",
    )


class PairParameters(Plain):
    other = serializers.IntegerField(required=False)


class ThresholdParameters(OutputParameters):
    threshold = serializers.FloatField(min_value=0, max_value=1, required=False)

    def validate_threshold(self, threshold: float) -> float:
        if not 0 <= threshold <= 1:  # NaN passes the field's own limits
            raise serializers.ValidationError("Give a number from 0 to 1.")
        return threshold


class SelectionParameters(OutputParameters):
    where = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        max_length=MAX_CONDITIONS,
        required=False,
        help_text="`column:test:value`, all of which must hold. The column is a column's id, or "
        "`truth`, `predicted` (class numbers), `prediction` or `error`. The test is eq, ne, "
        "ge, le, gt, lt, has or missing. The value is as the table stores it, or its label. "
        "`prediction@2` is the probability of class 2, whatever `output` is.",
    )
    lasso = serializers.CharField(
        required=False,
        help_text=(
            "A polygon in the units of `plotted`: x,y,x,y and so on. End it with `@2` if it was "
            "drawn with `output=2`."
        ),
    )


class WhatIfSerializer(OutputParameters):
    changes = serializers.DictField(
        child=serializers.CharField(),
        help_text=(
            "New values, written as the explanation shows them. Each key is `feature id.part`, "
            "as listed in the explanation's `levers`."
        ),
    )


class ExpectationSerializer(Plain):
    trend = serializers.ChoiceField(Trend.choices, allow_blank=True)
    output = serializers.IntegerField(min_value=0, default=0)


def read(serializer: type[Plain], query: QueryDict) -> dict[str, Any]:
    given = serializer(data=query)
    if not given.is_valid():
        name, problems = next(iter(given.errors.items()))
        problem = problems[0] if isinstance(problems, list) else "One of its values is not valid."
        raise InputError(f"{name}: {problem}")
    return dict(given.validated_data)
