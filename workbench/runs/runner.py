"""Carrying out a job: cases in, and results kept as they come, in a store or without one."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, groupby, repeat, zip_longest
from operator import attrgetter
from threading import Event
from time import monotonic

import msgspec

from workbench.document.errors import WorkbenchError
from workbench.engine.execute import at_once
from workbench.engine.stopping import stoppable
from workbench.results.records import CaseResult, Evidence, RunTally
from workbench.runs.batches import Unstored
from workbench.runs.case_runner import CaseRunner
from workbench.runs.history import check_resumable
from workbench.runs.job import Job
from workbench.runs.relabelling import relabel
from workbench.runs.selection import Item
from workbench.runs.store import Store
from workbench.runs.waiting import TICK_SECONDS, until_stopped, wait_for

# With larger batches, memory goes back to the system after each, and getting it again costs more than the writes.
_BATCH = 200

_Task = tuple[CaseRunner, Item]


class Run:
    """`report` is called with each batch of results once it is kept. Set `stop` from any thread to cancel.

    With no store, the run has no id, writes nothing, and holds its results itself.
    """

    def __init__(
        self,
        job: Job,
        store: Store | None = None,
        report: Callable[[list[CaseResult]], None] = lambda results: None,
        stop: Event | None = None,
        resume: str = "",
    ) -> None:
        self._job, self._store, self._report, self._stop = job, store, report, stop or Event()
        self._pending: list[tuple[CaseResult, Evidence]] = []
        self._indexes = {name: index for index, name in enumerate(job.snapshot.suite_names)}
        self._judges = {suite.name: job.judge(suite) for suite in job.snapshot.suites}
        self._unstored = Unstored()
        self.id, self.tally = "", job.snapshot.blank_tally()
        if store:
            if resume:
                check_resumable(store.run(resume), job.kept_snapshot)
                store.claim(resume)
                relabel(store, resume, job)
            self.id = resume or store.begin(job.kept_snapshot)
            self.tally = store.run(self.id).tally

    @property
    def fault(self) -> WorkbenchError | None:
        """What stopped the run before its end, such as a wrong key or the spending limit."""
        return self._job.models.stopped

    def judged(self, suite: int) -> Iterator[tuple[CaseResult, Evidence]]:
        """The results so far of the suite at this index, in the order of its cases."""
        return self._store.judged(self.id, suite) if self._store else self._unstored.judged(suite)

    def execute(self) -> None:
        """Judge every case that is left, or as many as come before a stop or a fault."""
        try:
            if any(judge.waits for judge in self._judges.values()):
                wait_for(self._suites(), self._stop)
            else:
                at_once(self._suites())
        finally:
            self._flush()
            if self._store:
                self._store.release(self.id)

    async def _suites(self) -> None:
        try:
            for _, group in groupby(self._job.snapshot.suites, attrgetter("suite")):
                if self.fault:
                    return
                with stoppable(self._stop):
                    await self._side_by_side([suite.name for suite in group])
                self._flush()
        finally:
            await self._job.aclose()

    async def _side_by_side(self, names: list[str]) -> None:
        """One suite, or all its variants.

        Those that ask models have workers of their own, since each endpoint keeps its limit. Outside targets may be
        one service, so they share theirs.
        """
        lanes, outside = [], []
        for name in names:
            if not self._judges[name].waits:
                await self._in_turn(self._left(name))
            elif name in self._job.outside:
                outside.append(self._left(name))
            else:
                lanes.append(self._left(name))
        if outside:
            lanes.append(filter(None, chain.from_iterable(zip_longest(*outside))))
        if lanes:
            workers = (self._in_turn(lane) for _ in range(self._job.options.concurrency) for lane in lanes)
            await until_stopped(workers, lambda: self._stop.is_set() or bool(self.fault), self._flush)

    def _left(self, suite: str) -> Iterator[_Task]:
        items = self._job.items(suite)
        if self._store and self.tally.suites[suite].done:
            done = bytearray()
            for position in self._store.positions(self.id, self._indexes[suite]):
                done += bytes(position - len(done)) + b"\1"
            items = (item for item in items if item[0] >= len(done) or not done[item[0]])
        return zip(repeat(self._judges[suite]), items)

    async def _in_turn(self, tasks: Iterator[_Task]) -> None:
        due = monotonic() + TICK_SECONDS
        for judge, (position, case, past) in tasks:
            if self._stop.is_set():
                return
            # `_pending` may be replaced during the wait, so it is looked up after it.
            judged = await judge.judge(position, case, past)
            if judge.waits and self.fault:
                # The fault is told once, and the cases that it reached are left to be run again.
                return
            self._pending.append(judged)
            if len(self._pending) >= _BATCH or (not judge.waits and monotonic() > due):
                self._flush()
                due = monotonic() + TICK_SECONDS

    def _flush(self) -> None:
        pending, self._pending = self._pending, []
        by_suite: defaultdict[str, list[tuple[CaseResult, Evidence]]] = defaultdict(list)
        for judged in pending:
            by_suite[judged[0].suite].append(judged)
        for name, batch in by_suite.items():
            self._keep(self._indexes[name], batch)

    def _keep(self, suite: int, judged: list[tuple[CaseResult, Evidence]]) -> None:
        results = [result for result, _ in judged]
        # Other threads read the tally, so a copy is counted. `deepcopy` takes ten times as long.
        tally = msgspec.convert(msgspec.to_builtins(self.tally), RunTally)
        tally.add(results)
        try:
            if self._store:
                self._store.add(self.id, suite, judged, tally)
            else:
                self._unstored.add(suite, judged)
            self.tally = tally
        except BaseException:
            # An interrupt may have come just before the commit, or just after it.
            if self._store:
                self.tally = self._store.run(self.id).tally
            raise
        self._report(results)
