"""Schemathesis against a server of our own: `python -m tests.operations.fuzzing [EXAMPLES]`."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.operations.stored_home import run_in
from tests.support.deployment import Deployment
from tests.support.server import flockstep

PREPARE = """
import json
from flockstep_crowd.models import Participant
from flockstep_crowd.people.joining import token_of
from flockstep_platform.accounts.tokens import create_token
from flockstep_platform.models import User
from tests.operations.routes import PARAMETER, parameters
from tests.operations.world import build_world

build_world()
person = Participant.objects.get(study__project__slug="birds")
print(json.dumps({
    "owner": "Bearer " + create_token(user=User.objects.get(username="owner"), name="fuzz"),
    "participant": "Participant " + token_of(person),
    "routes": {
        "/" + PARAMETER.sub(r"{\\1}", route): {n: values[n] for n in PARAMETER.findall(route)}
        for route, values in parameters().items() if route.startswith("api/")
    },
}, default=str))
"""


def configuration(world):
    """Paths name real records, or nearly every request would end at a 404."""
    lines = []
    for path, values in world["routes"].items():
        who = "participant" if path.startswith("/api/work/") else "owner"
        fixed = ", ".join(f'"path.{name}" = {json.dumps(value)}' for name, value in values.items())
        lines += [
            "[[operations]]",
            f'include-path = "{path}"',
            f'headers = {{ Authorization = "{world[who]}" }}',
            f"parameters = {{ {fixed} }}",
        ]
    return "\n".join(lines)


def parts(schema):
    """What deletes goes last, and a record before whatever holds it."""
    yield ["--exclude-method", "DELETE"]
    paths = [path for path, methods in schema["paths"].items() if "delete" in methods]
    for path in sorted(paths, key=len, reverse=True):
        yield ["--include-name", f"DELETE {path}"]


def main(examples="20"):
    with tempfile.TemporaryDirectory() as folder:
        deployment = Deployment(folder, workers=())
        flockstep(deployment.home(), "migrate").check_returncode()
        world = json.loads(run_in(deployment.home(), PREPARE))
        Path(folder, "schemathesis.toml").write_text(configuration(world))
        schema = deployment.command("spectacular", "--format", "openapi-json")
        Path(folder, "schema.json").write_text(schema)
        deployment.start("server")
        run = [Path(sys.executable).with_name("schemathesis"), "run"]
        run += ["schema.json", "--url", f"http://{deployment.address}"]
        run += ["--checks", "not_a_server_error", "--request-timeout", "120"]
        run += ["--seed", "0", "--max-examples", examples, "--phases", "coverage,fuzzing"]
        run += ["--suppress-health-check", "all", "--continue-on-failure", "--max-redirects", "0"]
        try:
            ended = [subprocess.run(run + part, cwd=folder) for part in parts(json.loads(schema))]
        finally:
            deployment.kill("server")
        print(deployment.log("server"), file=sys.stderr)
    sys.exit(any(done.returncode for done in ended))


if __name__ == "__main__":
    main(*sys.argv[1:])
