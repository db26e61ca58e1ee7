"""Task files as people type them: what is read, and where faults are reported."""

import pytest

from guha.errors import DataError, LimitError, TaskError
from guha.task.document import MAX_DEPTH, MAX_SIZE
from guha.task.files import read_task_file

FIRST_TASK = """\
data: students.csv
antecedent: "*"
succedent: passed
quantifiers: {base: 30, above_average: 0.5}
"""


@pytest.fixture
def read(tmp_path):
    def read(source):
        path = tmp_path / "task.yaml"
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return read_task_file(path)

    return read


@pytest.fixture
def refusal(read):
    def refusal(source, kind=TaskError):
        with pytest.raises(kind) as caught:
            read(source)
        return caught.value

    return refusal


def with_succedent(text):
    return FIRST_TASK.replace("succedent: passed", f"succedent: {text}")


def test_the_first_task(read, tmp_path):
    file = read(FIRST_TASK)
    assert file.folder == tmp_path
    assert file.task.data.path == "students.csv"
    assert list(file.task.antecedent.literals) == ["*"]
    assert file.task.quantifiers == {"base": "30", "above_average": "0.5"}


@pytest.mark.parametrize(
    "source",
    [
        FIRST_TASK.encode("utf-8-sig"),
        FIRST_TASK.encode("utf-16"),
        FIRST_TASK.replace("\n", "\r\n"),
        FIRST_TASK.replace("\n", "\r"),
        FIRST_TASK.replace("\n", "  # why\n\n"),
        FIRST_TASK.rstrip(),
        f"---\n{FIRST_TASK}...\n",
        f"{FIRST_TASK}condition:\nattributes:\nlimits: null\n",
        '{"data": "students.csv", "antecedent": "*", "succedent": "passed",\n'
        ' "quantifiers": {"base": 30, "above_average": 0.5}}',
    ],
    ids=["bom", "utf-16", "crlf", "cr", "comments", "no last line end", "markers", "blank keys", "json"],
)
def test_ways_of_saving_give_the_same_task(read, source):
    assert read(source).task.model_dump() == read(FIRST_TASK).task.model_dump()


def test_labels_stay_as_typed(read):
    typed = ["no", "on", "010", "18:30", "1.10", "null", "~", "2020-01-01", "0x1F", "1e3", ".inf", "žena"]
    task = read(f"{FIRST_TASK}attributes:\n  q: {{order: [{', '.join(typed)}], other: NULL}}").task
    assert list(task.attributes["q"].order) == typed
    assert task.attributes["q"].other == "NULL"
    for label in typed:
        [(name, literal)] = read(
            with_succedent(f"{{literals: {{{label}: {{category: {label}}}}}}}")
        ).task.succedent.literals.items()
        assert (name, literal.category) == (label, (label,))


def test_null_is_nothing_where_no_label_is_expected(read):
    task = read(with_succedent("{literals: {category: null, other: ~}}")).task
    assert [literal.generator for literal in task.succedent.literals.values()] == [("subset", (1, 1))] * 2


def test_exponents_are_numbers_where_numbers_are_expected(read):
    limits = read(f"{FIRST_TASK}limits: {{rules: 2e6, seconds: 1e-3}}").task.limits
    assert (limits.rules, limits.seconds) == (2_000_000, 0.001)


def test_aliases_and_merges(read):
    literals = "{literals: {a: &wide {sequence: 2, sign: both}, b: *wide, c: {sign: negative, <<: *wide}}}"
    a, b, c = read(with_succedent(literals)).task.succedent.literals.values()
    assert a == b
    assert (c.sequence, c.sign) == ((1, 2), "negative")


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (f"{FIRST_TASK}succedent: failed\n", 5, "succedent: this key is already on line 3"),
        (with_succedent("\n  literals:\n    a:\n    b:\n    a:"), 7, "already on line 5"),
        (FIRST_TASK.replace("antecedent", "antecendent"), 2, "Did you mean 'antecedent'?"),
        (with_succedent("\n  literals:\n    a:\n      sequense: 2"), 6, "Did you mean 'sequence'?"),
        (with_succedent("\n  - a\n  - b\n  - a"), 6, "'a' is listed twice"),
        (with_succedent("\n  parts:\n    - a\n    - length: [2, 1]\n      literals: b"), 6, "from 2 to 1"),
        (f"{FIRST_TASK}missing: drop\n", 5, "'secured' or 'optimistic', but found 'drop'"),
        (f"{FIRST_TASK}attributes:\n  age:\n    breaks: [10, old]\n", 7, "expected a number"),
        (FIRST_TASK.replace('"*"', "*"), 2, 'in quotes, as in "*"'),
        (FIRST_TASK.replace('"*"', "*_score"), 2, 'in quotes, as in "*"'),
        (with_succedent("\n\tliterals: a"), 4, "Indent with spaces"),
        (with_succedent("[a, b"), 3, "Close each ["),
        (with_succedent('"passed'), 3, "Close the quotation"),
        (with_succedent("question: 1"), 3, "holds a colon in quotes"),
        (FIRST_TASK.replace("succedent: ", "succedent:"), 3, "a space after the colon"),
        (FIRST_TASK.replace("students.csv", '"C:\\data\\students.csv"'), 1, "Write a path with /"),
        (with_succedent("{[a, b]: 1}"), 3, "a key must be a name"),
        (with_succedent("&self [*self]"), 3, "no complete &self"),
        (with_succedent("{<<: a}"), 3, "alias of a mapping"),
        (f"{FIRST_TASK}---\n{FIRST_TASK}", 5, "a file holds one task"),
    ],
)
def test_a_fault_names_its_file_line_and_cause(refusal, tmp_path, source, line, words):
    message = str(refusal(source))
    assert message.startswith(f"{tmp_path / 'task.yaml'}, line {line}: ")
    assert words in message


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("", "the task is empty"),
        ("age,sex\n30,F\n", "a task is a mapping"),
        (with_succedent("žena").encode("cp1250"), "UTF-8"),
        (b"PK\x03\x04\x00\x00", "UTF-8"),
        (FIRST_TASK.replace("succedent: passed\n", ""), "succedent: this key is missing"),
    ],
)
def test_a_fault_of_the_whole_file(refusal, tmp_path, source, words):
    error = refusal(source)
    assert error.source == str(tmp_path / "task.yaml")
    assert words in str(error)


def test_a_file_that_cannot_be_read(tmp_path):
    for path in (tmp_path / "absent.yaml", tmp_path):
        with pytest.raises(TaskError, match="cannot read the task"):
            read_task_file(path)


@pytest.mark.parametrize("tagged", ["!!python/object/apply:os.mkdir ['{}']", "!include {}", "!!str {}"])
def test_tags_are_refused_and_nothing_runs(refusal, tmp_path, tagged):
    error = refusal(with_succedent(tagged.format(tmp_path / "made")))
    assert "line 3" in error.source
    assert "tag" in error.message
    assert not (tmp_path / "made").exists()


def test_limit_on_size(read, refusal):
    padded = FIRST_TASK + "#" * (MAX_SIZE - len(FIRST_TASK))
    assert read(padded).task.data.path == "students.csv"
    assert f"{MAX_SIZE:,} bytes" in refusal(padded + "#", LimitError).message


def test_limit_on_nesting(refusal):
    assert f"{MAX_DEPTH} levels" in refusal(with_succedent("[" * 100_000), LimitError).message
    chain = "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(2 * MAX_DEPTH))
    assert f"{MAX_DEPTH} levels" in refusal(f"k0: &k0 x\n{chain}", LimitError).message


def test_limit_on_aliases(refusal):
    levels = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 10}]\n" for n in range(20))
    assert "aliases expanded" in refusal(f"k0: &k0 x\n{levels}", LimitError).message


@pytest.mark.parametrize(
    ("at", "line"),
    [
        (("data", "path"), 1),
        (("antecedent", "literals", "sex"), 4),
        (("succedent", "parts", 1, "literals", "grade"), 9),
        (("succedent", "parts", 0, "literals", "passed"), 7),
        (("succedent", "length"), 5),
        (("quantifiers", "base", "count"), 11),
        (("attributes", "age"), None),
        ((), None),
    ],
)
def test_later_errors_are_traced_through_shorthands(read, at, line):
    file = read(
        "data: students.csv\n"
        "antecedent:\n  - age\n  - sex\n"
        "succedent:\n  parts:\n    - passed\n    - literals:\n        grade:\n"
        "quantifiers:\n  base: 30\n"
    )
    error = DataError("anything", at=at)
    file.locate(error)
    assert error.source == (f"{file.path}, line {line}" if line else str(file.path))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("consequent: passed", "called `succedent`"),
        ("target: passed", "is its `succedent`"),
        ("base: 30", "under `quantifiers:`"),
        ("length: 2", "under `antecedent:`"),
        ("top: 10", "under `select:`"),
        ("missing_values: [999]", "under `data:`"),
        ("missing: [999]", "`missing_values` under `data`"),
        ("missing: -1", "`missing_values` under `data`"),
        ("select: {top:10}", "a space after the colon"),
        ("attributes: {age: [30, 50]}", "{breaks: [30, 50]}"),
        ("attributes: {age: {bins: 3}}", "`equifrequent: 4`"),
        ("attributes: {age: {breaks: [0, 50, 99], labels: [young, old]}}", "only the inner edges"),
        ("condition: {literals: {age: {breaks: [30]}}}", "`attributes: {age: {breaks: ...}}`"),
    ],
)
def test_a_newcomers_guess_is_led_to_the_right_key(refusal, line, advice):
    message = str(refusal(FIRST_TASK + line))
    assert "line 5" in message
    assert advice in message


@pytest.mark.parametrize(("typed", "advice"), [(":0.5", "a space after the colon"), (": 0,5", "like 0.8")])
def test_a_mistyped_threshold(refusal, typed, advice):
    assert advice in str(refusal(FIRST_TASK.replace(": 0.5", typed)))


def test_a_task_in_the_home_folder(read, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert read(FIRST_TASK) == read_task_file("~/task.yaml")
