"""A script that takes part in a study over HTTP."""

import json
from urllib.request import Request, urlopen


class ScriptedParticipant:
    def __init__(self, link):
        self.server, _, key = link.rstrip("/").rpartition("/s/")
        self.headers = {"Content-Type": "application/json"}
        token = self.call("POST", f"/api/join/{key}/")["token"]
        self.headers["Authorization"] = f"Participant {token}"

    def call(self, method, path, body=None):
        data = json.dumps(body or {}).encode()
        with urlopen(Request(self.server + path, data, self.headers, method=method)) as response:
            return json.load(response)

    def work(self, kind, answer):
        """Answer tasks for as long as they are of this kind."""
        tasks = self.call("POST", "/api/work/")["tasks"]
        while tasks and tasks[0]["kind"] == kind:
            tasks = self.call("PUT", f"/api/work/{tasks[0]['id']}/", answer(tasks[0]))["tasks"]
