"""Every number that decides a verdict. docs/verdicts.md gives the reasons and the measurements."""

# A feature passes if the probe's p-value times the refit's is at most this, on a full error budget.
BAR = 0.004
COPY_SHARE = 0.1  # of BAR, for a near-copy: it can lower the variance and add no information
LUCKIEST_BATCH = 25  # a batch's bar grows as sqrt(size), up to this many features
GROUP_DISCOVERY_RATE = 0.1  # the false discovery rate among the members of a group that passes
# Trees rely on noise that happens to match the labels. So, for a feature with new inputs, the
# p-value of its permutation importance is divided by this.
RELIANCE_SHARE = 0.2
LEADING_PART = 1e-5  # a p-value so low that one feature explains why its group passed
LARGEST_BATCH = 100  # a longer one is split; the second look takes this many of the newest

NEW_FORM_GAIN = 1.0  # standard errors of gain that a formula of accepted columns needs
MIN_GAIN = 2e-4  # of the loss that is left, since on a million rows any gain is significant

# A refit stops after two folds of five if they are this many standard errors short of what a
# feature that just passes would show.
BEHIND = 0.75
ROWS_TO_STOP_EARLY = 200  # with fewer, two folds say too little

# The rank correlation with a twin from which a feature is a near-duplicate of it.
BLURRED_COPY = 0.8
BLURRED_COPY_BY_FORMULA = 0.98  # a ratio often resembles one of its terms

# A feature is proposed for pruning only if its gain is below both of these.
HARMLESS = 1.0  # standard errors
NEGLIGIBLE = 0.01  # of the loss that is left, at the top of the gain's 95% interval

# An author's budget.
TRIES_TO_HALVE = 5  # failed ones
EARNED_BY_A_FIND = 0.5
FREE_DRY_RUNS = 10  # with more left unsubmitted than this,
DRY_RUNS_PER_SUBMISSION = 3  # and this many for each submission, the author is cherry-picking

# Leaks, by strength: the R² that a feature reaches alone.
EXACT = 0.9995  # of ranks, with room for rounding
PERFECT = 0.98
NEAR_PERFECT = 0.93
NOISY_COPY_AS_INPUT = 0.79  # r = 0.9, give or take
NOISY_COPY = 0.72  # r = 0.85
NOISY_COPY_OF_CLASSES = 0.53  # wrong in one row of ten
MOST_BANDS = 50  # with more categories it is a postcode or a job title, and no copy of a number
LEAD_OVER_MODEL = 0.15
LEAD_OVER_TWIN = 0.02
TELLING_ALONE = 0.05  # from this strength, a decline says that others carry the same information
