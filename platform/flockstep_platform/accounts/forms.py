from django import forms
from django.conf import settings
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm

from flockstep_platform.models import User


class NewAccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "email"] if settings.EMAIL_HOST else ["username"]
        help_texts = {
            "username": "Shown beside your features. Letters, digits and @ . + - _",
            "email": "Optional, and used only if you forget your password.",
        }

    password1 = forms.CharField(
        label="Password",
        strip=False,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    password2 = forms.CharField(
        label="Password again",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class ChangePasswordForm(PasswordChangeForm):
    keep_tokens = forms.BooleanField(
        label="Keep my API tokens",
        required=False,
        help_text="Leave it unticked if someone else may have known your password.",
    )


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100, initial="Notebook")
