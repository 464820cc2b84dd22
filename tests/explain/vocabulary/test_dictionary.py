import pytest

from flockstep.errors import InputError
from flockstep_explain.vocabulary.dictionary import parse_value_labels, read_dictionary

COLUMNS = ["income", "Overall Qual", "band"]
QUALITY = {"Overall Qual": {"value_labels": {"1": "poor", "2": "fair"}}}


@pytest.fixture
def read(tmp_path):
    def from_text(text):
        (tmp_path / "dictionary.csv").write_text(text)
        return read_dictionary(tmp_path / "dictionary.csv", COLUMNS)

    return from_text


def test_headers_and_names_are_matched_as_people_write_them(read):
    found = read("Variable;Definition;Units;Multiplier\nINCOME;A year's;$;0,5\nage;;n/a;\n")
    assert found.entries == {"income": {"description": "A year's", "unit": "$", "scale": 0.5}}
    assert found.unknown == ["age"]


@pytest.mark.parametrize(
    "text",
    [
        "column,values\noverall qual,1 = poor; 2 = fair\n",
        "column,value,label\nOverall Qual,1,poor\n,2.0,fair\n",
        "variable,code,meaning\nOverall Qual,01,poor\nOverall Qual,02,fair\n",
    ],
)
def test_value_labels_come_in_a_cell_or_in_rows(read, text):
    assert read(text).entries == QUALITY


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("1=poor, 2=fair", {"1": "poor", "2": "fair"}),
        ("1: poor | 2: fair", {"1": "poor", "2": "fair"}),
        ("1 = poor; very\r\n2 = fair, just;", {"1": "poor; very", "2": "fair, just"}),
        ("<=50K = low; >50K = high", {"<=50K": "low", ">50K": "high"}),
        ("TRUE = sold", {"1": "sold"}),
    ],
)
def test_value_labels_may_be_parted_in_several_ways(text, labels):
    assert parse_value_labels(text) == labels


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "needs the header “column”"),
        ("column,unit\nage,years\n", "names none of this table's columns"),
        ('column,scale\nincome,"10,000"\n', "“income”.*could be 10000 or 10"),
        ("column,scale\nincome,lots\n", "must be a number above 0"),
        ("column,scale\nincome,0\n", "must be a number above 0"),
        ("column,unit\nincome,$\nIncome,€\n", "unit is given twice"),
        ("column,values\nband,1 = a; 1 = b\n", "“1” is given twice"),
        ("column,values\nband,low or high\n", "Write value labels as"),
    ],
)
def test_a_bad_dictionary_gets_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
