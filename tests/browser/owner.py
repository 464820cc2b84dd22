"""The owner of the browser tests' server."""

from pathlib import Path

from tests.support.caller import Caller

PASSWORD = "correct horse battery"


class Owner(Caller):
    def __init__(self, server, folder):
        super().__init__(server)
        self.folder, self.session = folder, None

    def sign_up(self, page):
        page.goto(self.server.first_owner_link)
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.get_by_role("link", name="Account").click()
        page.get_by_role("button", name="Make a token").click()
        self.authorization = f"Bearer {page.get_by_label('Your new token').input_value()}"
        self.session = page.context.storage_state()

    def create(self, slug, data, *, target, **options):
        """A project from a frame or a file."""
        if not isinstance(data, Path):
            data.to_csv(self.folder / f"{slug}.csv", index=False)
            data = self.folder / f"{slug}.csv"
        self.finish(self.start_import(data, name=slug, target=target, **options))

    def finish(self, job):
        ended = self.wait_for(job)
        assert ended["status"] == "done", ended

    def start_study(self, slug, **settings):
        """Gives the study's page, its place in the API, and its link."""
        study = self.call("POST", f"/api/projects/{slug}/studies/", name="Viewings", **settings)
        api = f"/api/projects/{slug}/studies/{study['id']}/"
        return f"/p/{slug}/crowd/{study['id']}/", api, self.get(f"{api}link/")["url"]
