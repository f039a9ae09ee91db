"""Times whole processes, ours and any peers', on the same cases. See docs/measurements.md.

A workload is a number of short cases, `judged`, or `realistic`, which may have its own number, as in `realistic:500`.

A peer is NAME=COMMAND. It is run in an empty folder as `COMMAND CASES [BASE_URL]`, saves its results, and prints
`passed=N`. It is given the address of a judge only for the judged workload, and takes no part in the realistic one.
"""

import argparse
import asyncio
import compileall
import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread

import realistic

import workbench
from tests.private import isolate
from workbench.shipped import EXAMPLES

LATENCY, CONCURRENCY, JUDGED_CASES = 0.2, 32, 500
RUN = [sys.executable, "-m", "workbench", "run"]
SPOILERS = [("days", "weeks"), ("parcel", "crate"), ("shipped", "paused"), ("ORD-", "no. ")]
QUIET = dict.fromkeys(
    (
        "PROMPTFOO_DISABLE_TELEMETRY",
        "PROMPTFOO_DISABLE_UPDATE",
        "PROMPTFOO_DISABLE_SHARING",
        "PROMPTFOO_DISABLE_REMOTE_GENERATION",
        "DEEPEVAL_TELEMETRY_OPT_OUT",
        "DEEPEVAL_NO_INSPECT_PROMPT",
    ),
    "1",
)


def write_cases(count, path):
    """One case in five is spoiled. Returns how many are not."""
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            order = f"ORD-{number % 10**6:06d}"
            expected = (
                f"Good news: {order} has shipped, and should be with you in {number % 7 + 2} days. "
                "Your account page tracks the parcel, and we are here if you need us."
            )
            output = expected.replace(*SPOILERS[number // 5 % 4]) if number % 5 == 4 else expected
            print(json.dumps({"input": f"Any news of {order}?", "output": output, "expected": expected}), file=file)
    return count - count // 5


class Judge:
    """A chat-completions server that takes LATENCY to answer, in whichever form it is asked."""

    def __init__(self):
        self.calls = []
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=512))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        Thread(target=loop.run_forever, daemon=True).start()

    def take_span(self):
        calls, self.calls = self.calls, []
        return calls[-1] - calls[0] + LATENCY if calls else 0

    async def _serve(self, reader, writer):
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                request = json.loads(await reader.readexactly(int(re.search(rb"(?i)content-length: *(\d+)", head)[1])))
                await asyncio.sleep(LATENCY)
                self.calls.append(time.monotonic())
                body = json.dumps(_completion(request)).encode()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n")
                writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        except (EOFError, ConnectionError):
            writer.close()


def _completion(request):
    good = not re.search(r"in \d weeks|the crate|has paused|no\. \d{6}", json.dumps(request["messages"]))
    structured = json.dumps({"pass": good, "verdict": good, "score": int(good), "reason": "Scripted."})
    message = {"role": "assistant", "content": structured if "json" in request["model"] else "YES" if good else "NO"}
    for tool in request.get("tools", [])[:1]:
        function = {"name": tool["function"]["name"], "arguments": structured}
        message |= {"content": None, "tool_calls": [{"id": "1", "type": "function", "function": function}]}
    choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
    usage = {"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 101}
    return {"id": "1", "object": "chat.completion", "created": 1, "model": "judge", "choices": choices, "usage": usage}


def our_command(cases, url):
    line = [*RUN, EXAMPLES / "orders.workbench.yaml", "--cases", cases]
    judged = ["judged", "--model", "openai:judge", "--concurrency", str(CONCURRENCY)]
    return [*line, "--store", "out", "--suite", *(judged if url else ["exact"])]


def measure(line, passes, url):
    """Seconds by the clock, and on Linux also the CPU seconds and the peak in MB."""
    with TemporaryDirectory() as folder, Path(folder, "log").open("w+", errors="replace") as log:
        own = {"HOME": folder, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "PYTHONDONTWRITEBYTECODE": ""}
        started = time.perf_counter()
        process = subprocess.Popen(line, cwd=folder, env=os.environ | QUIET | own, stdout=log, stderr=log)
        cpu = peak = 0
        if sys.platform == "linux":
            _, _, usage = os.wait4(process.pid, 0)
            cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        else:
            process.wait()
        seconds = time.perf_counter() - started
        log.seek(0)
        if not re.search(rf"passed={passes}\b|^{passes} passed", said := log.read(), re.MULTILINE):
            sys.exit(f"{line[:2]} did not pass {passes} cases:\n{said[-1500:]}")
    return seconds, cpu, peak


def prepare(workload, folder, peers, url):
    """Writes the cases. Returns each tool's command line, and how many cases should pass."""
    kind, _, size = workload.partition(":")
    if kind == "realistic":
        count = int(size or realistic.CASES)
        project = realistic.write_project(folder, count)
        return {"workbench": [*RUN, project, "--store", "out"]}, count - count // 5
    cases = folder / "cases.jsonl"
    passes = write_cases(JUDGED_CASES if url else int(workload), cases)
    lines = {"workbench": our_command(cases, url)}
    for name, _, command in (peer.partition("=") for peer in peers):
        lines[name] = [*shlex.split(command), str(cases), *filter(None, [url])]
    return lines, passes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", nargs="*", metavar="NAME=COMMAND")
    parser.add_argument("--workloads", default="1,10000,100000,judged", help="with commas between (%(default)s)")
    parser.add_argument("--repeat", type=int, default=3, help="the median of this many runs is shown (%(default)s)")
    arguments, judge = parser.parse_args(), Judge()
    compileall.compile_dir(Path(workbench.__file__).parent, quiet=1)
    for workload in arguments.workloads.split(","):
        url = judge.url if workload == "judged" else ""
        with TemporaryDirectory() as folder:
            lines, passes = prepare(workload, Path(folder), arguments.peers, url)
            rows = {name: [] for name in lines}
            # The tools take turns, so that a slow spell of the machine falls on all of them.
            for name in list(lines) * arguments.repeat:
                rows[name].append((*measure(lines[name], passes, url), judge.take_span()))
        for name, measured in rows.items():
            seconds, cpu, peak, span = map(median, zip(*measured, strict=True))
            calls = f"  calls span {span:.2f} s" if url else ""
            print(f"{workload:>14} {name:<10} {seconds:7.2f} s {cpu:7.2f} s of CPU {peak:5.0f} MB{calls}", flush=True)


if __name__ == "__main__":
    isolate()
    main()
