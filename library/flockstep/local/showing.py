"""A local project's features in readable form, as on a server that has no data dictionary."""

from collections.abc import Sequence

from flockstep.local.data import Dataset
from flockstep.local.ledger import Entry
from flockstep.model.quick import Reference
from flockstep.predicting.out_of_fold import fitted_of
from flockstep.predicting.shap_values import ShapValues, shap_values
from flockstep.stats.sampling import Rows, sample_rows
from flockstep.tables.schema import Kind
from flockstep.vocabulary import building, recognition
from flockstep.vocabulary.notation import Notation
from flockstep.vocabulary.terms import Term, Vocabulary


def vocabulary_of(data: Dataset, entries: Sequence[Entry]) -> Vocabulary:
    sample = sample_rows(len(data.development), building.SAMPLE_ROWS)
    terms = [_term(data, entry, sample) for entry in entries]
    flags = {
        entry.name: entry.id
        for entry, term in zip(entries, terms, strict=True)
        if not entry.source and term.notation.yes_no
    }
    blocks = recognition.one_hot_blocks(data.columns(list(flags)).iloc[sample])
    return Vocabulary(
        building.told_apart(terms, {entry.id: entry.name for entry in entries if entry.source}),
        tuple(building.one_hot_concepts(blocks, flags)),
        _notation(data, data.target),
        tuple(data.classes),
    )


def explain(data: Dataset, entries: Sequence[Entry], reference: Reference) -> ShapValues:
    terms = vocabulary_of(data, entries).terms

    def texts(position: int, rows: Rows) -> list[str]:
        term, output = terms[position], entries[position].values.out_of_fold(data.problem)
        return term.texts(data.columns(term.columns).iloc[rows], output.iloc[rows])

    names = [entry.name for entry in entries]
    return shap_values(fitted_of(reference), names, data.classes or [data.target], texts)


def _term(data: Dataset, entry: Entry, sample: Rows) -> Term:
    shape = None
    if entry.source:
        has_items = any(data.kind(name) in (Kind.TEXT, Kind.IMAGE) for name in entry.inputs)
        inputs, output = (
            frame.iloc[sample].reset_index(drop=True)
            for frame in (data.columns(entry.inputs), entry.values.out_of_fold(data.problem))
        )
        shape = building.shape_of(None if has_items else inputs, output)
    notations = {name: _notation(data, name) for name in entry.inputs}
    return building.term_of(entry.id, entry.name, notations, shape)


def _notation(data: Dataset, name: str) -> Notation:
    yes_no = recognition.is_yes_no(data.columns([name])[name])
    return Notation(name, yes_no=yes_no, quantity=data.kind(name) is Kind.NUMBER and not yes_no)
