from rest_framework import serializers

from flockstep_platform.api.serializers import Plain


def _optional(help_text: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=500, help_text=help_text)


class ReasonUploadSerializer(Plain):
    file = serializers.FileField(help_text="It may also have `person`, `class` and `correct`.")
    text = _optional("The column of reasons, or several with commas. Empty: `reason`.")
    encoding = _optional("Of a text file, if it can't be worked out.")
    header_row = _optional("Counted from 1, if the header is not found.")
    sheet = _optional("Of a workbook that has several.")


class ReasonFileSerializer(Plain):
    id = serializers.IntegerField()
    name = serializers.CharField()
    reasons = serializers.IntegerField(source="reasons.count")


class RemovalSerializer(Plain):
    file_id = serializers.IntegerField(min_value=0, max_value=2**62)
