import pytest

from tests.library.checks.stage import check


def failure_of(input, body, **options):
    """The body starts at line 3."""
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    checked = check(f"def compute(x):\n{lines}feature = Feature({input!r}, compute)", **options)
    assert checked.values is None
    return checked.failure


@pytest.mark.parametrize(
    ("input", "body", "said"),
    [
        ("width", "return x.sort_values()", "another order"),
        ("width", "return np.sort(x)", "order of the rows"),
        ("width", "return x.shift()", "ordered by time"),
        ("width", "return x.index", "order of the rows"),
        ("width", "return np.random.rand(len(x))", "one run to the next"),
        ("width", "return np.random.default_rng(0).random(len(x))", "order of the rows"),
        ("depth", "return x.fillna(np.random.rand())", "one run to the next"),
        ("width", "return x - x.mean()", "other rows in the batch"),
        ("width", "return x / x.max()", "other rows in the batch"),
        ("width", "return x.clip(upper=x.quantile(0.99))", "other rows in the batch"),
        ("depth", "return x.fillna(x.median())", "row 8 (depth = missing)"),
        ("colour", "return x.fillna(x.mode()[0])", "only row 12 (colour = missing)"),
        ("district", 'return x.astype("category").cat.codes', "other rows in the batch"),
        ("district", "return pd.get_dummies(x)", "OneHotEncoder"),
        ("depth", "return x.dropna()", "gets 240 rows and returns 238"),
        ("rooms", "return 1 / x", "60 of the rows, such as row 1 (rooms = 0) and row 5"),
        ("rooms", "return np.log(x)", "infinite"),
        (["width"], 'return x["age"]', "gets only its input: width"),
        (["width"], 'return x["Width"]', "Did you mean “width”?"),
        (["width"], 'x["width"][x["width"] > 9] = 9\nreturn x', "chained assignment"),
        (["depth"], 'x["depth"].fillna(0, inplace=True)\nreturn x', "chained assignment"),
        ("width", "return 1 if x > 3 else 0", "np.where"),
        ("colour", "return x.apply(lambda word: word.upper())", "Some values are missing"),
        ("colour", "return x.apply(len)", "Some values are missing"),
        ("depth", "return x.astype(int)", "Some values are missing"),
        ("width", "import math; return math.log(x)", "not one value"),
        ("width", "return float(x)", "not one value"),
        ("colour", "return x.lower()", "not one value"),
        ("width", "return undefined", "Import or define"),
        ("width", "import no_such_library", "A feature is one file"),
        ("width", "return compute(x)", "calls itself"),
        ("width", "raise SystemExit", "exit()"),
        ("width", "return (x +* 2)", "not valid Python"),
    ],
)
def test_a_fault_is_named_at_its_own_line(input, body, said):
    failure = failure_of(input, body)
    assert said in f"{failure.message} {failure.advice}"
    assert failure.advice
    assert failure.line == 3


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("x + 1", "returns nothing"),
        ("return x.map(lambda v: [v])", "holds a list in a cell"),
        ("return x * 1j", "holds a complex"),
        ("return np.zeros((len(x), 0))", "no columns"),
        ("return np.zeros((len(x), 2, 2))", "shape (240, 2, 2)"),
        ("return np.zeros((len(x), 1001))", "1,001 columns; the limit is 1,000"),
    ],
)
def test_output_must_be_plain_columns(body, said):
    assert said in failure_of("width", body).message


@pytest.mark.parametrize("body", ["return x.shift(-1)", "return x.bfill()", "return x - x.mean()"])
def test_in_time_order_nothing_may_look_ahead(body):
    failure = failure_of("depth", body, ordered=True)
    assert "depends on later rows" in failure.message
    assert failure.line == 3


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("x = 1", "defines no feature"),
        ('a = Feature("age", None)\nb = Feature("id", None)', "2 features: a, b"),
        ('f = Feature("Distrct", None)', "no column “Distrct”. Did you mean “district”?"),
        ('f = Feature(["age", "price"], None)', "reads “price”, which is the target"),
        ('f = Feature("noise", None)', "which is marked as unavailable"),
        ('f = Feature(lambda t: ["price"], None)', "which is the target"),
        ("f = Feature(None, None)", "names no columns"),
        ('f = Feature("age", StandardScaler)', "Call it: `StandardScaler()`"),
        ('f = Feature("age", "log")', "A str can't be a transformer"),
        ('f = Feature("age", None, output=["a", "b"])', "returns 1 column."),
        ('f = Feature("district", SimpleImputer())', "needs numbers and gets text"),
        ('f = Feature("age", GaussianRandomProjection(2))', "one run to the next"),
        ('w = np.random.rand()\nf = Feature("age", lambda s: s * w)', "one run to the next"),
    ],
)
def test_the_file_must_keep_the_contract(code, said):
    failure = check(code).failure
    assert said in f"{failure.message} {failure.advice}"


def test_an_error_inside_a_library_points_at_its_step():
    failure = check("""
        feature = Feature("depth", [
            StandardScaler(),
            KBinsDiscretizer(),
        ])
    """).failure
    assert "contains NaN" in failure.message
    assert failure.line == 4


def test_a_feature_must_cope_with_new_rows():
    failure = check("""
        class Share(BaseTransformer):
            def fit(self, X, y=None):
                self.shares = dict(X.value_counts(normalize=True))
            def transform(self, X):
                return [self.shares[value] for value in X]
        feature = Feature("district", Share())
    """).failure
    assert failure.message == (
        "The feature fails on rows that it was not fitted on. KeyError: 'island'"
    )
    assert failure.line == 6


def test_what_is_known_survives_a_failure():
    checked = check('f = Feature("age", lambda s: print("got here") or 1 / 0, "Broken")')
    assert (checked.name, checked.inputs, checked.printed) == ("Broken", ("age",), "got here\n")


def test_odd_characters_are_made_fit_to_store():
    checked = check(r'f = Feature("age", lambda s: print("\0") or s, "a\0\ud800")')
    assert (checked.name, checked.printed) == ("a?", "\n")
