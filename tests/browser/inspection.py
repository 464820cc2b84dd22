"""What every page must be: accessible, within the screen's width, and open to the keyboard."""

from axe_playwright_python.base import AXE_SCRIPT

from tests.support.browser import scrolls_sideways

MOST_STOPS = 30  # a long list repeats itself

# The rules of WCAG 2.2 AA. A chart's thousands of dots are left out, since they are one picture.
FINDINGS = """async () => {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const options = { runOnly, resultTypes: ["violations"], selectors: false };
  const { violations } = await axe.run({ exclude: [".chart .main-svg"] }, options);
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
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

# Letters of a fixed width, spaced out, are wider than any common font's, and alike on every
# machine. Gives the parts that then stick out, if the page scrolls sideways.
TOO_WIDE_IN_WIDE_TEXT = """() => {
  const wide = new CSSStyleSheet();
  // A second family keeps the browser from also shrinking the text, as it does for code.
  const font = "font-family: monospace, serif !important; letter-spacing: 0.1em !important";
  wide.replaceSync(`* { ${font} }`);
  document.adoptedStyleSheets.push(wide);
  const { scrollWidth, clientWidth } = document.documentElement;
  const parts = [...document.querySelectorAll("body *:not(.scroll *, svg *)")]
    .filter((part) => part.getBoundingClientRect().right > clientWidth)
    .map((part) => part.outerHTML.slice(0, 120));
  document.adoptedStyleSheets.pop();
  return scrollWidth > clientWidth ? [`Wide text scrolls sideways: ${parts.slice(0, 3)}`] : [];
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


def axe_findings(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(FINDINGS)


def faults_of(page):
    settle(page)
    sideways = ["It scrolls sideways"] if scrolls_sideways(page) else []
    sideways += page.evaluate(TOO_WIDE_IN_WIDE_TEXT)
    return sideways + axe_findings(page) + unreached_by_tab(page)
