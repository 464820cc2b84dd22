"""Waiting for what a page's own timers bring, without sitting through them."""

from tests.support.caller import eventually

LEAP = 500  # milliseconds


def hurry(locator):
    """Run the page's clock fast until this is there. Its profile needs `clock.install()`."""

    def is_there():
        if locator.count():
            return True
        locator.page.clock.fast_forward(LEAP)
        return locator.count()

    eventually(is_there, pause=0.03)
    return locator


def next_task(page, kind):
    """The participant's screen, once it is of this kind and takes input."""
    return hurry(page.locator(f"#desk fieldset:enabled > [data-kind={kind}]:not([aria-busy=true])"))
