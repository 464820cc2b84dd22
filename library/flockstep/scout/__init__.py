"""Scout, the search that suggests features. Start reading at `search`.

The columns, with their names and units:   survey, names, units
Candidate features:                        by_kind, words, aggregates, formulas, families, smooth
Arithmetic on columns:                     terms
Choosing among the candidates:             split, screening, trial
Writing the chosen ones as files:          suggestions
"""
