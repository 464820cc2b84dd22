"""Scout, the search that suggests features. Start reading at `search`.

What there is to work with:   survey, names, units
What it might suggest:        by_kind, words, aggregates, formulas, families, terms
Which of those it does:       split, screening, trial
The files that it writes:     suggestions
"""
