"""Stand-ins for GitHub: its issues on loopback, and a runner for the `run` steps of our own workflows."""

import json
import os
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class Issues:
    """GitHub's issues and pull requests, with one issue to a page, so that a client must follow the links."""

    def __init__(self):
        self.all, self.pulls = [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.issues, self._server.pulls = self.all, self.pulls
        url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"GITHUB_API_URL": url, "GITHUB_REPOSITORY": "owner/name", "GITHUB_TOKEN": "token"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        issues, url = self.server.issues, urlsplit(self.path)
        if self.headers["Authorization"] != "Bearer token":
            return self.send_error(401)
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        query, link, reply = {name: own[-1] for name, own in parse_qs(url.query).items()}, None, {}
        match self.command, url.path.removeprefix("/repos/owner/name/").split("/"):
            case "GET", ["issues"]:
                page, state = int(query.get("page", 1)), query.get("state", "open")
                found = [
                    each for each in issues if query["labels"] in each["labels"] and state in ("all", each["state"])
                ]
                reply = found[page - 1 : page]
                link = page < len(found) and f'<http://{self.headers["Host"]}{self.path}&page={page + 1}>; rel="next"'
            case "POST", ["issues"]:
                reply = {**sent, "number": len(issues) + 1, "state": "open", "said": []}
                issues.append(reply)
            case "PATCH", ["issues", number]:
                issues[int(number) - 1].update(sent)
            case "POST", ["issues", number, "comments"]:
                issues[int(number) - 1]["said"].append(sent["body"])
            case "GET", ["pulls"]:
                reply = [each for each in self.server.pulls if query["head"] == f"owner:{each['head']}"]
            case "POST", ["pulls"]:
                reply = {**sent, "number": len(self.server.pulls) + 1}
                self.server.pulls.append(reply)
            case _:
                return self.send_error(404)
        self.send_response(200)
        if link:
            self.send_header("Link", link)
        self.end_headers()
        return self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, format, *args):
        pass


def run_step(steps, id, project, cwd, temp, **given):
    """As GitHub's bash does. `given` has the variables that the step takes from an expression."""
    step = next(each for each in steps if each.get("id") == id)
    temp.mkdir(parents=True, exist_ok=True)
    (temp / "repro").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m harness "$@"\n')
    (temp / "repro").chmod(0o755)
    env = project.env | {name: given[name] if "${{" in text else text for name, text in step.get("env", {}).items()}
    env |= {
        "RUNNER_TEMP": str(temp),
        "GITHUB_OUTPUT": str(temp / "output"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary"),
    }
    env |= {name: value for name, value in given.items() if name.startswith("GITHUB_")}
    env["PATH"] = f"{temp}{os.pathsep}{env['PATH']}"
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert "a fault in the harness" not in done.stderr, done.stderr
    return done
