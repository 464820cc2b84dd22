"""What the views take. Pages and the API read it alike."""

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
        help_text="For several classes: one's place among them, from 0.",
    )


class PartParameters(OutputParameters):
    part = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="One of the feature's columns; by default its strongest.",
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
        "`prediction@2` is the chance of class 2, whatever `output` is.",
    )
    lasso = serializers.CharField(
        required=False,
        help_text="An outline in the units of `plotted`: x,y,x,y and so on. With `@2` at its end, "
        "it was drawn with `output=2`.",
    )


class WhatIfSerializer(OutputParameters):
    changes = serializers.DictField(
        child=serializers.CharField(),
        help_text="By a lever's key (`feature id.part`): a value as the explanation shows it.",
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
