"""What people are asked about a pair.

Each noun has whole sentences of its own, since it changes the words around it in other languages.
"""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from flockstep.tables import schema
from flockstep_crowd.models import Task
from flockstep_crowd.studies.notations import class_names, target_values
from flockstep_platform.models import Project

_CODES = {"yes", "no", "true", "false", "y", "n", "t", "f"}
_HIGHER = {
    "picture": gettext_noop("Which picture has the higher %(target)s?"),
    "text": gettext_noop("Which text has the higher %(target)s?"),
    "row": gettext_noop("Which row has the higher %(target)s?"),
}
_HAS = {
    "picture": gettext_noop("Which picture has %(target)s “%(asked)s”?"),
    "text": gettext_noop("Which text has %(target)s “%(asked)s”?"),
    "row": gettext_noop("Which row has %(target)s “%(asked)s”?"),
}
_IS = {
    "picture": gettext_noop("Which picture is “%(asked)s”?"),
    "text": gettext_noop("Which text is “%(asked)s”?"),
    "row": gettext_noop("Which row is “%(asked)s”?"),
}


def comparison_prompt(project: Project, task: Task, noun: str) -> tuple[str, str]:
    """A heading and a hint, which don't depend on the order of the two items."""
    target, names = class_names(project)
    if project.task == schema.Task.NUMERIC:
        return _(_HIGHER[noun]) % {"target": target}, _("Go with your best guess.")
    other, asked = (names[int(code)] for code in sorted(target_values(project)[task.rows]))
    words = {"target": target, "asked": asked, "other": other}
    if asked.lower() in _CODES or not asked[:1].isalpha():
        return _(_HAS[noun]) % words, _("The other has %(target)s “%(other)s”.") % words
    return _(_IS[noun]) % words, _("The other is “%(other)s”.") % words
