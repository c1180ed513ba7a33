"""Shipped cassettes, and replays of live runs."""

FIXED = """
    @pytest.mark.vcr
    def test_fixed(impl, client):
        assert impl.load("m_1/code.py::ask")(client).content, "No reply."
"""
MEASURE = """
    @pytest.mark.live
    def test_measure(impl, client, api, clock, save_table):
        impl.load("m_1/code.py::ask")(client)
        assert client.files.upload(file=("a.csv", b"a,b")).id == "file_1"
        assert client.files.download("file_1").read() == b"\\x89PNG\\xff\\x00"
        started = clock()
        with client.messages.stream(**REQUEST) as stream:
            rows = [{"text": text, "at": clock() - started} for text in stream.text_stream]
        save_table("Arrivals", rows, simulated=api.simulated)
"""
ASK = "def ask(client):\n    return client.messages.create(**REQUEST)"
CHANGED = "def ask(client):\n    return client.messages.create(**REQUEST | {'max_tokens': 999})"


def test_a_shipped_cassette_is_labelled_readable_and_matched_on_the_body(module, server, monkeypatch):
    module.code(ASK)
    module.checks(FIXED)
    assert "--record-mode=all" in module.run().checks["fixed"]["message"]
    assert module.run("--record-mode=all").ret == 0
    path = module.root / "cassettes/m_1/test_fixed.yaml"
    text = path.read_text(encoding="utf-8")
    assert "source: simulated" in text and "原因は何ですか" in text and "stainless" not in text
    assert module.run().outcomes == {"fixed": "passed"}
    assert module.run("--record-mode=all").ret == 0 and path.read_text(encoding="utf-8") == text

    module.code(CHANGED)
    miss = module.run().checks["fixed"]
    assert (miss["outcome"], miss["crashed"]) == ("failed", False)
    assert '- "max_tokens": 1000' in miss["message"] and '+ "max_tokens": 999' in miss["message"]

    monkeypatch.setenv("DOJO_MODEL", "claude-sonnet-4-6")
    assert module.run().outcomes == {"fixed": "passed"}
    assert server.connections == 0


def test_a_cassette_saved_by_another_editor_plays_and_a_damaged_one_is_named(module):
    module.code(ASK)
    module.checks(FIXED)
    module.run("--record-mode=all")
    path = module.root / "cassettes/m_1/test_fixed.yaml"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert module.run().outcomes == {"fixed": "passed"}
    path.write_text("interactions: [", encoding="utf-8")
    assert "cassettes/m_1/test_fixed.yaml is damaged" in module.run().checks["fixed"]["message"]


def test_a_live_run_replays_with_its_timing_and_no_connection(module, server, monkeypatch):
    module.code(ASK)
    module.checks(MEASURE)
    unrecorded = module.run("--replay")
    assert "no recording" in unrecorded.checks["measure"]["message"] and "Nothing was replayed" in unrecorded.text
    server.delay = 0.05
    live = module.run("--live")
    assert live.ret == 0, live.text
    path = module.root / "cassettes/live/m_1/test_measure.yaml"
    recorded = path.read_text(encoding="utf-8")
    assert "source: 127.0.0.1" in recorded and "停電です" in recorded and '"text": "停電"' in recorded

    server.faults += [(500, "Down")] * 3
    assert module.run("--live").outcomes == {"measure": "not_run"}
    assert path.read_text(encoding="utf-8") == recorded

    connections = server.connections
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    replay = module.run("--replay")
    assert (replay.outcomes, replay.report["mode"]) == ({"measure": "passed"}, "replay"), replay.text
    assert "Replayed from cassettes/live/" in replay.text
    (table,) = replay.checks["measure"]["tables"]
    first, second = table["rows"]
    assert (first["text"], second["text"], table["simulated"]) == ("停電", "です", False)
    assert second["at"] >= first["at"] > 0.1

    module.code(CHANGED)
    changed = module.run("--replay").checks["measure"]
    assert changed["outcome"] == "not_run" and "999" in changed["message"] and "--live" in changed["message"]
    assert server.connections == connections
