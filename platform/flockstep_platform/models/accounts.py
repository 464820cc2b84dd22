from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A superuser, such as the first owner, is an owner of every project."""


class ApiToken(models.Model):
    """Only the token's hash is stored, so the token is shown just once, when it is made."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
