"""The texts that the participant's scripts show. They fill in `%(name)s` as Python would."""

from django.utils.translation import gettext as _


def script_words() -> dict[str, str]:
    return {
        "yes": _("Yes"),
        "no": _("No"),
        "unsure": _("Can't tell"),
        "loading": _("One moment"),
        "wait": _("You're all caught up"),
        "waitHint": _("Keep this page open. Your next task will appear by itself."),
        "paused": _("The study is paused"),
        "pausedHint": _("Keep this page open. It will carry on by itself."),
        "done": _("Thank you, you're done"),
        "doneHint": _("All your answers are saved."),
        "noWork": _("There is no work left"),
        "noWorkHint": _("Thank you for coming."),
        "right": _("Your last guess was right"),
        "wrong": _("Your last guess was wrong. Your reason still helps."),
        "unsaved": _("That could not be saved."),
        "count": _("%(done)s done"),
        "countOf": _("%(done)s of %(quota)s"),
        "picture": _("A picture"),
        "tile": _("Picture %(number)s: %(answer)s"),
        "item": _("Item %(number)s"),
        "enlarge": _("Enlarge the picture"),
        "enlargeSide": _("Enlarge %(side)s"),
        "enlargeTile": _("Enlarge picture %(number)s"),
    }
