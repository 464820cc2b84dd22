"""API tokens, and the hashing that they share with invitation links."""

import hashlib
import secrets

from flockstep_platform.models import ApiToken, User


def digest_of(secret: str) -> str:
    """Hash a secret for storage. Secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(*, user: User, name: str) -> str:
    secret = f"fs_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def revoke_tokens(*, user: User) -> None:
    user.tokens.all().delete()


def user_of_token(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=digest_of(secret), is_active=True).first()
