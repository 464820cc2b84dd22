"""What every page must be: accessible, within the screen's width, and open to the keyboard."""

from axe_playwright_python.base import AXE_SCRIPT

from tests.support.browser import scrolls_sideways

LOOKS = {"runOnly": ["color-contrast", "scrollable-region-focusable", "target-size"]}
MOST_STOPS = 60  # a long list repeats itself

SERIOUS_FINDINGS = """async (options) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], ...options });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}"""

# Lists the stops that Tab should make, and strikes off each one that shows its focus.
EXPECT_STOPS = """(most) => {
  const controls = "a[href], button, input, select, textarea, summary, .chart, .ace_scroller";
  const stops = [...document.querySelectorAll(`main :is(${controls}):not(:disabled)`)]
    .filter((stop) => stop.checkVisibility() && !stop.matches(".ace_text-input, .modebar *"));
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


def serious_findings(page, options=None):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(SERIOUS_FINDINGS, options)


def faults_of(page):
    """On a light desktop, and then on a dark phone."""
    faults = serious_findings(page) + unreached_by_tab(page)
    desktop = page.viewport_size
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 375, "height": 740})
    faults += serious_findings(page, LOOKS)
    if scrolls_sideways(page):
        faults.append("It scrolls sideways")
    page.goto("about:blank")  # or its charts would be drawn once more
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(desktop)
    return faults
