"""Check a project's name, and make the slug for its URLs."""

from django.utils.text import slugify

from flockstep.errors import InputError
from flockstep_platform.models import Project

MAX_NAME_LENGTH = 100


def free_slug(name: str) -> str:
    slug = slugify(name, allow_unicode=True)
    if not slug:
        raise InputError("A project's name needs a letter or a digit.")
    if max(len(name.strip()), len(slug)) > MAX_NAME_LENGTH:
        raise InputError(f"A project's name can have at most {MAX_NAME_LENGTH} characters.")
    if Project.objects.filter(slug=slug).exists():
        raise InputError(f"The name “{name.strip()}” is taken. Choose another.")
    return slug
