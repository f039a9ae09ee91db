"""A stand-in for your own system, which systems.workbench.yaml reaches in three ways."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLIES = {
    "refund": "Refunds reach your card within 5 days.",
    "password": "Choose Forgot password on the sign-in page.",
}


def answer(case):
    """The Python target. A case's plain text input arrives as {"value": ...}."""
    question = case["value"].lower()
    return next((reply for word, reply in REPLIES.items() if word in question), "A person will write to you today.")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        case = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer(case)).encode())


if __name__ == "__main__":
    if "--serve" in sys.argv:
        ThreadingHTTPServer(("127.0.0.1", 8765), Handler).serve_forever()
    else:
        print(answer(json.load(sys.stdin)))
