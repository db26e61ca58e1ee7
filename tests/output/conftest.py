import shutil

import numpy as np
import polars as pl
import pytest

import guha
from tests.output.samples import AWKWARD_LABELS, AWKWARD_NAMES, LONG_NAMES, wait_for


@pytest.fixture(scope="session")
def smokers():
    """`smoker(yes) → ill(yes)` has the table (30, 10, 15, 45), and is the only rule found."""
    cells = [("yes", "yes")] * 30 + [("yes", "no")] * 10 + [("no", "yes")] * 15 + [("no", "no")] * 45
    frame = pl.DataFrame(cells, ["smoker", "ill"], orient="row")
    return guha.mine(frame, antecedent="smoker", succedent="ill", quantifiers={"above_average": 0.5})


@pytest.fixture(scope="session")
def survey():
    random = np.random.default_rng(5)
    age = random.integers(18, 80, 400)
    return pl.DataFrame(
        {
            "age": age,
            "job": random.choice(["clerk", "nurse", "učitel", None], 400).tolist(),
            "region": random.choice(["north", "south"], 400),
            "income": random.normal(age, 12),
            "passed": np.where(random.random(400) < np.where(age < 30, 0.9, 0.3), "yes", "no"),
        }
    )


@pytest.fixture(scope="session")
def survey_task():
    return {
        "attributes": {"age": {"breaks": [30, 50, 65]}},
        "antecedent": {"length": 2, "literals": {"age": {"sequence": 2}, "job": {"sign": "both"}}},
        "succedent": "passed",
        "condition": "region",
        "quantifiers": {"base": 5, "above_average": 0.3},
    }


@pytest.fixture(scope="session")
def result(survey, survey_task):
    return guha.mine(survey, **survey_task)


@pytest.fixture(scope="session")
def confirmed(survey, survey_task):
    return guha.mine(survey, **survey_task, confirm={"method": "holdout"})


@pytest.fixture(scope="session")
def empty(survey, survey_task):
    return guha.mine(survey, **survey_task | {"quantifiers": {"founded_implication": 1, "base": 100}})


@pytest.fixture(scope="session")
def regression(survey):
    return guha.mine(survey, procedure="regression", formula="income ~ age")


@pytest.fixture(scope="session")
def awkward():
    """Names and labels that some program might take for code. Every rule has b = 0."""
    frame = pl.DataFrame(dict.fromkeys(AWKWARD_NAMES, AWKWARD_LABELS) | {"y": list("pq") * 4})
    antecedent = {"length": 1, "literals": "*"}
    attributes = {name: {"each_value": True} for name in AWKWARD_NAMES}
    quantifiers = {"founded_implication": 1, "odds_ratio": 2}
    return guha.mine(
        frame, attributes=attributes, antecedent=antecedent, succedent="y", quantifiers=quantifiers
    )


@pytest.fixture(scope="session")
def wordy():
    """A table whose names have 60 characters, and whose first two columns have 9 and 12 categories."""
    random = np.random.default_rng(2)
    first = random.integers(9, size=900)
    second = (first + random.integers(4, size=900)) % 12
    columns = [[f"answer number {value:x}" for value in each] for each in (first, second)]
    return pl.DataFrame(dict(zip(LONG_NAMES, [*columns, first + random.normal(size=900)], strict=True)))


@pytest.fixture(scope="session")
def wordy_rules(wordy):
    group, outcome, confounder = LONG_NAMES
    return guha.mine(
        wordy,
        antecedent=group,
        succedent=outcome,
        quantifiers={"above_average": 2.5},
        confirm={"adjust_for": confounder},
    )


@pytest.fixture(scope="session")
def wordy_table(wordy):
    return guha.mine(
        wordy, procedure="kl", rows=LONG_NAMES[0], columns=LONG_NAMES[1], quantifiers={}, confirm="holdout"
    )


@pytest.fixture(scope="session")
def wordy_model(wordy):
    return guha.mine(wordy, procedure="regression", formula=f"{LONG_NAMES[2]} ~ {LONG_NAMES[0]}")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed; see .ci/install-chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def page_of(tmp_path_factory):
    """The address of a result's report, which is written once."""
    written = {}

    def address(result):
        if id(result) not in written:
            result.write(path := tmp_path_factory.mktemp("report") / "report.html")
            written[id(result)] = result, path.as_uri()
        return written[id(result)][1]

    return address


@pytest.fixture
def report(browser, page_of):
    """Opens a result's report, and fails the test if the page has an error or asks for any other file."""
    page, faults = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.set_default_timeout(10_000)
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("console", lambda fault: faults.append(fault))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_report(result, width=1300):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(page_of(result))
        return wait_for(page)

    yield open_report
    page.close()
    assert not faults
