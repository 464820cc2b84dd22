"""The vocabulary's words, for Scout to name its features with."""

from flockstep.scout.names import Names
from flockstep.vocabulary.notation import label_key
from flockstep_explain.vocabulary.loading import columns_by_name, entry_of
from flockstep_platform.models import Project


def names_for_scout(project: Project) -> Names:
    entries = {name: entry_of(column) for name, column in columns_by_name(project).items()}
    target = entries[project.target]
    return Names(
        target=target.label or project.target,
        columns={name: entry.label for name, entry in entries.items() if entry.label},
        units={name: entry.unit for name, entry in entries.items() if entry.unit},
        classes=[target.value_labels.get(label_key(one), str(one)) for one in project.classes],
    )
