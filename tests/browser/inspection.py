"""What every page must be: accessible, within the screen's width, and open to the keyboard."""

from axe_playwright_python.base import AXE_SCRIPT

from tests.support.browser import scrolls_sideways

MOST_STOPS = 40  # a long list repeats itself

SERIOUS_FINDINGS = """async () => {
  const rules = { "target-size": { enabled: true } };
  const { violations } = await axe.run({ resultTypes: ["violations"], rules });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}"""

# Lists the stops that Tab should make, and strikes off each one that shows its focus.
EXPECT_STOPS = """(most) => {
  const controls = "a[href], button, input, select, textarea, summary, .chart, .ace_scroller";
  const stops = [...document.querySelectorAll(`main :is(${controls}):not(:disabled)`)]
    .filter((stop) => stop.checkVisibility() && !stop.matches("[tabindex='-1'], .modebar *"));
  window.missed = new Set(stops.slice(0, most));
  const isOutlined = (part) => getComputedStyle(part).outlineStyle !== "none";
  document.addEventListener("keyup", () => {
    const stop = document.activeElement;
    if (isOutlined(stop.closest(".ace_editor") ?? stop)) missed.delete(stop);
  });
  document.querySelector(".skip")?.click();
  return missed.size;
}"""


def settle(page):
    """Wait until the jobs that the page shows are over, and its parts and charts are there."""
    page.locator("html:not(:has(.job, .chart:not([data-drawn]), .htmx-request)) main").wait_for()
    page.wait_for_load_state()


def unreached_by_tab(page):
    left, spare = page.evaluate(EXPECT_STOPS, MOST_STOPS), MOST_STOPS
    while left and spare > 0:  # a chart's buttons and a scrolling box are stops too
        for _ in range(left):
            page.keyboard.press("Tab")
        left = page.evaluate("missed.size")
        spare -= left
    return page.evaluate("[...missed].map((stop) => `Tab misses ${stop.outerHTML.slice(0, 200)}`)")


def serious_findings(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(SERIOUS_FINDINGS)


def faults_of(page):
    sideways = ["It scrolls sideways"] if scrolls_sideways(page) else []
    return sideways + serious_findings(page) + unreached_by_tab(page)
