"""A script that takes part in a study over HTTP."""

import time

from tests.support.caller import Caller


class ScriptedParticipant(Caller):
    def __init__(self, server, link):
        """`link` is the study's, or only its key."""
        super().__init__(server)
        key = link.rstrip("/").rpartition("/")[2]
        self.authorization = f"Participant {self.call('POST', f'/api/join/{key}/')['token']}"
        self.desk = {"tasks": []}
        self.labels = []  # each task that the server acknowledged, with its answers
        self.waits = []  # seconds from sending each answer to having the next task

    def take(self):
        if not self.desk["tasks"]:
            self.desk = self.call("POST", "/api/work/")
        return self.desk["tasks"]

    def answer(self, **reply):
        """Answer the first task in hand."""
        task, start = self.desk["tasks"][0], time.perf_counter()
        self.desk = self.call("PUT", f"/api/work/{task['id']}/", **reply)
        self.waits.append(time.perf_counter() - start)
        self.labels += [(task, answer) for answer in reply.get("answers", ())]

    def work(self, reply, *, kind=None):
        """Answer for as long as there are tasks (of this kind), and return the state after."""
        self.desk = self.call("POST", "/api/work/")
        while (tasks := self.desk["tasks"]) and kind in (None, tasks[0]["kind"]):
            self.answer(**reply(tasks[0]))
        return self.desk["state"]
