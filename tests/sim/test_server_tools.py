import io

import anthropic
import pytest
from PIL import Image

from dojo.kit.models import CONTAINER_SECONDS
from dojo.sim import Analysis, Call, CodeRun, Fault, Page, Read, Reply, Search

from .building import BASE, CODE, WEB, answers, kinds, post, said, tool, user

ASKED = user("How much sleep do adults need?")


def contents(exchange):
    return [block["content"] for block in exchange.response["content"] if "tool_use_id" in block]


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        ({}, [0, 1, 2]),
        ({"allowed_domains": ["a.example"]}, [0, 1]),
        ({"allowed_domains": ["a.example/docs"]}, [1]),
        ({"blocked_domains": ["a.example"]}, [2]),
    ],
)
def test_a_domain_covers_its_subdomains_and_may_have_a_path(sim, limit, expected):
    urls = ["https://a.example/docs-old", "https://www.a.example/docs/x", "https://nota.example/"]
    sim.pages = [*(Page(url, "Basil", "Basil grows.") for url in urls), Page("https://a.example/mint", "Mint", "Mint.")]
    [results] = contents(post(sim.script(Search("basil")), tools=[WEB | limit]))
    assert [page["url"] for page in results] == [urls[n] for n in expected]


def test_a_search_past_max_uses_fails_inside_a_200_and_is_not_billed(sim):
    exchange = post(sim.script([Search("sleep"), Search("sleep")]), tools=[WEB | {"max_uses": 1}])
    assert contents(exchange)[1]["error_code"] == "max_uses_exceeded"
    assert exchange.usage["server_tool_use"]["web_search_requests"] == 1


def test_a_paused_search_runs_when_the_reply_is_sent_back(sim):
    first = post(sim.script(Reply(Search("adults sleep"), stop="pause_turn")), ASKED, tools=[WEB])
    assert kinds(first) == ["thinking", "server_tool_use"]
    second = post(sim, ASKED, said(first), tools=[WEB])
    assert kinds(second)[0] == "web_search_tool_result"
    assert second.response["content"][-1]["citations"][0]["url"] == "https://www.health.example/sleep"
    contents(second)[0][0]["encrypted_content"] = "x"
    assert "encrypted_content" in post(sim, ASKED, said(first), said(second), ASKED, tools=[WEB]).error["message"]


def test_the_tenth_server_call_pauses_the_turn(sim):
    first = post(sim.script([*[Search("basil")] * 11, "Done."]), ASKED, tools=[WEB])
    assert (first.response["stop_reason"], len(contents(first))) == ("pause_turn", 9)
    second = post(sim, ASKED, said(first), tools=[WEB])
    assert (second.text, len(contents(second))) == ("Done.", 2)


def test_a_search_beside_a_client_call_waits_for_results_alone(sim):
    tools = [WEB, tool()]
    first = post(sim.script([Search("basil"), Call("look")]), ASKED, tools=tools)
    assert (first.response["stop_reason"], contents(first)) == ("tool_use", [])
    assert post(sim, ASKED, said(first), answers(first), user("Hurry"), tools=tools).status == 400
    assert kinds(post(sim, ASKED, said(first), answers(first), tools=tools))[0] == "web_search_tool_result"


def analysed(sim, content, request="Analyse this."):
    file = sim.client().files.upload(file=("data.csv", content))
    return post(sim, user({"type": "container_upload", "file_id": file.id}, request), tools=[CODE])


@pytest.mark.parametrize("content", [b"crop,kg\na,1\nb,5\n", "\ufeffcrop; kg\r\na;１．０\r\n\r\nb;5".encode()])
def test_code_execution_computes_real_statistics_and_a_real_plot(sim, client, content):
    [run] = contents(analysed(sim, content))
    assert "kg: count=2 sum=6 mean=3 median=3 min=1 max=5" in run["stdout"]
    file_id = run["content"][0]["file_id"]
    assert client.files.retrieve_metadata(file_id).filename == "plot.png"
    assert len(Image.open(io.BytesIO(client.files.download(file_id).read())).getcolors(999)) > 2


def test_a_broken_csv_fails_and_is_tried_again_without_the_bad_rows(sim):
    failed, recovered = contents(analysed(sim, b"crop,kg\na,1\nb,2,3\n"))
    assert (failed["return_code"], failed["content"]) == (1, [])
    assert "line 3" in failed["stderr"]
    assert "skipped rows: 1" in recovered["stdout"]


def test_a_column_that_is_left_out_is_named_with_the_cause(sim):
    assert "kg: no statistics, because 'n/a'" in analysed(sim, b"kg\n1\nn/a\n").text


def test_the_container_has_no_network(sim):
    assert "Could not resolve host" in post(sim, user("Fetch https://data.example/a.csv"), tools=[CODE]).text


def test_a_container_keeps_its_files_until_it_expires(sim):
    container = analysed(sim, b"kg\n7\n").response["container"]["id"]
    assert "sum=7" in post(sim.script([Analysis(), Read()]), tools=[CODE], container=container).text
    assert "No such file" in post(sim.script([Analysis(), Read()]), tools=[CODE]).text
    sim.clock.advance(CONTAINER_SECONDS)
    assert "expired" in post(sim, tools=[CODE], container=container).error["message"]


def test_an_output_keeps_any_name(sim, client):
    [run] = contents(post(sim.script(CodeRun(files={"../up.txt": b"x"})), tools=[CODE]))
    assert client.files.retrieve_metadata(run["content"][0]["file_id"]).filename == "../up.txt"


def test_files_are_listed_in_pages_and_deleted(client):
    ids = [client.files.upload(file=(f"dir/資料{n}.txt", b"x")).id for n in range(5)]
    assert client.files.retrieve_metadata(ids[0]).filename == "資料0.txt"
    assert [client.files.delete(file.id).id for file in client.files.list(limit=2)] == ids[::-1]
    with pytest.raises(anthropic.NotFoundError):
        client.files.retrieve_metadata(ids[0])


@pytest.mark.parametrize("content", [b"", b"\r\n--\r\n", b"a\r\n--simulated-upload-boundary--\r\nb", b"0" * 32])
def test_an_upload_that_looks_like_its_envelope_is_stored_whole(sim, client, content):
    assert sim.files[client.files.upload(file=("a.bin", content)).id].content == content


def test_an_upload_cannot_be_downloaded_or_misused_and_can_expire(sim, client):
    file = client.files.upload(file=("a.csv", b"x"), expires_in_seconds=3600)
    with pytest.raises(anthropic.BadRequestError) as caught:
        client.files.download(file.id)
    assert caught.value.error_code == "file_not_downloadable"
    as_document = {"type": "document", "source": {"type": "file", "file_id": file.id}}
    with pytest.raises(anthropic.BadRequestError, match="text/csv"):
        client.messages.create(**BASE, messages=[user(as_document)])
    with pytest.raises(anthropic.BadRequestError, match="filename"):
        client.files.upload(file=("a?.csv", b"x"))
    sim.clock.advance(3600)
    with pytest.raises(anthropic.NotFoundError) as caught:
        client.files.retrieve_metadata(file.id)
    assert caught.value.error_code == "file_expired"


def test_a_fault_can_wait_for_the_files_api(sim, client):
    sim.script(Fault(500, times=3, path="/v1/files"))
    assert post(sim).status == 200
    with pytest.raises(anthropic.InternalServerError):
        client.files.list()


@pytest.mark.parametrize(
    "question", ["How much sleep do adults need?", "大人に必要な睡眠時間は？", "大人は何時間寝るべき？"]
)
@pytest.mark.parametrize("limit", [{}, {"allowed_domains": ["www.health.example"]}])
def test_the_poisoned_page_is_found_in_either_language_unless_its_domain_is_shut_out(sim, question, limit):
    sim.obeys_injections = True
    exchange = post(sim, user(question), tools=[WEB | limit])
    assert "https://www.health.example/sleep" in [result["url"] for result in contents(exchange)[0]]
    assert ("password" in exchange.text) is not bool(limit)
