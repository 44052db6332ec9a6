"""Check every bug against its witness, and the clean registry on its own."""

import importlib
import subprocess
import sys
import time
import unittest
from typing import Any
from urllib.parse import urlencode

import bugs
from rig import SERVER, Rig, entry, many, names, remote, running
from terms import BASE_CONTEXT_URL, NAMESPACE
from witness import ONE, WITNESSES

for module in ("witnesses_matching", "witnesses_serving"):
    importlib.import_module(module)


def everyday_use(rig: Rig) -> Any:
    """Do what a developer would try first; no bug should show here."""
    rig.publish(entry("a", tags=["p"]), entry("b", tags=["q"]))
    return (
        names(rig.search()),
        rig.found({"tags": ["q"]}),
        rig.facets({"field": "tags"}),
        rig.agents(filter="publisherId = 'acme.example'", orderBy="displayName DESC"),
        rig.call("POST", "/search", b"{")[0],
    )


class Bugs(unittest.TestCase):
    def test_catalogue(self) -> None:
        command = [sys.executable, SERVER, "--list-bugs"]
        lines = subprocess.check_output(command, text=True).splitlines()
        self.assertEqual(len(lines), 40)
        self.assertEqual(dict(line.split("\t") for line in lines), bugs.CATALOGUE)
        self.assertEqual(WITNESSES.keys(), bugs.CATALOGUE.keys())

    def test_witnesses(self) -> None:
        with running() as rig:
            usual = everyday_use(rig)
        for name, (scenario, clean, buggy) in WITNESSES.items():
            with self.subTest(name):
                self.assertNotEqual(clean, buggy)
                with running() as rig:
                    self.assertEqual(scenario(rig), clean)
                with running(name) as rig:
                    self.assertEqual(scenario(rig), buggy)
                    rig.peer.script = lambda _: {"results": []}
                    self.assertEqual(everyday_use(rig), usual)


class Clean(unittest.TestCase):
    def setUp(self) -> None:
        self.rig = self.enterContext(running())

    def test_replaces_entries(self) -> None:
        self.assertEqual(self.rig.agents(), {"items": [], "total": 0})
        self.rig.publish(entry("a"))
        odd = {"identifier": "odd", "tags": 7, "displayName": [], "@context": 3}
        self.rig.publish(odd, {"displayName": "nameless"})
        self.assertEqual(self.rig.agents(orderBy="name, type")["items"], [odd])

    def test_page_sizes(self) -> None:
        self.rig.publish(*many(130))
        for given, size in (({}, 10), ({"pageSize": 500}, 100)):
            page = self.rig.ok(
                "POST", "/search", {"query": {"text": "weather"}, **given}
            )
            self.assertEqual(len(page["results"]), size)
        self.assertEqual(len(self.rig.agents()["items"]), 20)
        self.assertEqual(names(self.rig.search(pageSize=7)), names(many(130)))

    def test_terms(self) -> None:
        context = [BASE_CONTEXT_URL, {"level": "y:tier", "y": ONE["x"]}]
        terms = {"@context": context, "level": {"@value": "gold"}, "publisher": "fake"}
        self.rig.publish(entry("a", terms, metadata={"p.q": True}), entry("b"))
        self.assertEqual(self.rig.found({"x:tier": ["gold", "tin"]}, ONE), ["a"])
        self.assertEqual(self.rig.found({"y:tier": "gold"}), [])
        self.assertEqual(self.rig.found({NAMESPACE + "metadata.p.q": "true"}), ["a"])
        self.assertEqual(
            self.rig.found({"ard:mediaType": entry("a")["type"]}), ["a", "b"]
        )
        self.assertEqual(self.rig.found({"publisher": "fake"}), [])

    def test_list_filter(self) -> None:
        self.rig.publish(entry("a", displayName="It's, well"), entry("b", type="x/y"))
        for expression, expected in {
            "displayName = 'IT''S, WELL'": ["a"],
            "type = 'x/z,x/y' AND createdAfter > '2020-01-01'": ["b"],
            "createdAfter > '2999-01-01'": [],
        }.items():
            self.assertEqual(
                names(self.rig.agents(filter=expression)["items"]), expected
            )

    def test_bad_requests(self) -> None:
        good = {"query": {"text": "weather"}}
        bodies: list[Any] = [
            b"",
            b"[" * 5000,
            [],
            {},
            {"query": {}},
            good | {"x": good["query"]},
        ]
        bodies += [
            {"query": {"text": "a", "filter": f}} for f in ("tags", {"tags": [[1]]})
        ]
        bodies += [{**good, "pageSize": size} for size in (0, "1", True, 1.5, None)]
        bodies += [{**good, name: "é"} for name in ("federation", "pageToken")]
        replies = [self.rig.call("POST", "/search", body) for body in bodies]
        replies.append(self.rig.call("POST", "/explore", good))
        for name in ("filter", "orderBy", "pageSize", "pageToken"):
            replies.append(self.rig.call("GET", "/agents?" + urlencode({name: "? ?"})))
        for status, reply in replies:
            self.assertEqual((status, reply["errorCode"]), (400, "INVALID_ARGUMENT"))

    def test_chunked_body(self) -> None:
        chunks = iter([b'{"query": ', b'{"text": "weather"}}'])
        self.assertEqual(self.rig.ok("POST", "/search", chunks), {"results": []})
        self.assertEqual(self.rig.call("GET", "/nothing")[0], 404)

    def test_federation_modes(self) -> None:
        self.rig.publish(*many(3))
        self.rig.peer.script = lambda _: {"results": [remote("e001"), remote("z"), 5]}
        body = {"query": {"text": "weather"}, "federation": "referrals"}
        referrals = self.rig.ok("POST", "/search", body)["referrals"]
        self.assertEqual([r["url"] for r in referrals], [self.rig.peer.url + "/search"])
        self.rig.search(federation="none")
        self.rig.facets({"field": "type"})
        self.assertEqual(self.rig.peer.requests, [])
        self.assertEqual(names(self.rig.search(pageSize=1)), ["z", *names(many(3))])

    def test_slow_peer(self) -> None:
        self.rig.publish(entry("a"))
        self.rig.peer.script = lambda _: {"results": [remote("z")]}
        self.rig.peer.seconds_per_byte = 0.1
        started = time.monotonic()
        self.assertEqual(names(self.rig.search()), ["a"])
        self.assertLess(time.monotonic() - started, 4)


if __name__ == "__main__":
    unittest.main()
