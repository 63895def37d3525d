"""A URL that was meant for --notify, but is given as a flag's value, a file or a query."""

import json

import pytest
from apprise.plugins import N_MGR

from litcoach._cli.masking import refuse_secret
from litcoach._model.errors import InvalidRequest
from tests.fake import Invented
from tests.support import SOURCES

# Any piece of one of these secrets shows as "zq", even in a short excerpt.
SECRET_URLS = [
    "json://me:zqzqzq@127.0.0.1:9/zqzq",
    "mailtos://127.0.0.1:9?to=a@example.org,zq@example.org&pass=zq'zq\"zq",
    "mailtos://me:zq zq zq@127.0.0.1:9?to=zq",
    f"SLACK://{'zq' * 40}/zqzq/#zq",
    "https://me:zqzq@127.0.0.1:9/hook",
    "https://hooks.slack.com/services/Tzq/Bzq/zqzq",
    "https://discord.com/api/webhooks/1/zqzq",
]
UNKNOWN_WEBHOOK = f"https://chat.example.org/hooks/{'zq' * 30}"  # It looks like any other URL.
ONE_DAY = ("--last", "1d", "--sources", "biorxiv")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch, clock):
    monkeypatch.chdir(tmp_path)
    clock.run_at(5)  # On a busy machine, the usual speed leaves too little time to send.


@pytest.mark.parametrize("url", [*SECRET_URLS[:4], UNKNOWN_WEBHOOK])
@pytest.mark.parametrize(
    "line",
    [
        "URL",
        "--notify URL watch watchlist.txt",
        "watch watchlist.txt --notfy URL",
        "watch watchlist.txt URL",
        "watch URL",
        "watch watchlist.txt --state URL",
        "watch watchlist.txt --sources pubmed,URL",
        "watch watchlist.txt --categories=URL",
        "watch watchlist.txt --reread URL",
        "watch watchlist.txt --format URL",
        "watch watchlist.txt --strict=URL",
        "report URL",
        "report watchlist.txt --notify=URL",
        "report watchlist.txt --number URL",
        "batch URL --last 1d",
        "scan gut --last URL",
        "scan gut --from URL --to URL",
        "explain gut --categories URL",
        "invoke URL",
        "cache URL",
    ],
)
def test_argument_is_not_quoted(cli, queries, hook, monkeypatch, line, url):
    monkeypatch.setenv("LITCOACH_NOTIFY", hook.url)
    status, out, err = cli(*(word.replace("URL", url) for word in line.split()))
    assert status != 0
    assert "zq" not in (out + err + str(hook.posts)).lower()


def test_output_is_not_quoted(cli, queries, hook):
    flags = ("--sources", "biorxiv", "--notify", hook.url, "--output", SECRET_URLS[0])
    status, out, err = cli("watch", queries, *flags)
    assert status == 1
    assert "cannot write json:/xxx" in hook.posts[0]["message"]
    assert "zq" not in out + err + str(hook.posts)


@pytest.mark.parametrize("command", [["doctor"], ["scan", "gut", *ONE_DAY]])
def test_stack_is_not_told_the_url(cli, monkeypatch, command):
    def refuse(_stack, name):
        raise InvalidRequest(f"no stack {name}")

    monkeypatch.setattr("litcoach._io.aws.stack.Stack.__init__", refuse)
    _, out, err = cli(*command, "--stack", SECRET_URLS[0])
    assert "no stack json://xxx" in out + err
    assert "zq" not in out + err


@pytest.fixture(params=["scan", "explain", "text", "toml", "toml list"])
def search(request, cli, hook, saved):
    """Gives a query in each of the ways, and returns the exit status and all that was said."""

    def run(query):
        watchlists = {
            "text": f"gut\n{query}\n",
            "toml": f"[[topic]]\nname = 'Gut'\nquery = '''{query} '''\n",
            "toml list": f"[[topic]]\nname = 'Gut'\nquery = {json.dumps([query, ''])}\n",
        }
        if request.param in watchlists:
            path = saved(watchlists[request.param])
            status, out, err = cli("watch", path, "--sources", "biorxiv", "--notify", hook.url)
        else:
            status, out, err = cli(request.param, query, *ONE_DAY)
        return status, out + err + str(hook.posts)

    return run


@pytest.mark.parametrize("url", SECRET_URLS)
def test_secret_is_not_searched_for(search, upstream, url):
    status, said = search(f"gut OR {url}")
    assert status == 2
    assert "zq" not in said
    assert not upstream.calls_to(*SOURCES, "europepmc")


@pytest.mark.parametrize("query", ["(URL", "URL AND", "URL?key=zq", "URL[zz]", "URL\x01zq"])
def test_bad_query_does_not_quote_its_url(search, query):
    status, said = search(query.replace("URL", UNKNOWN_WEBHOOK))
    assert status == 2
    assert "zq" not in said


@pytest.mark.parametrize("url", [SECRET_URLS[0], UNKNOWN_WEBHOOK])
@pytest.mark.parametrize(
    "lines",
    [
        'name = "Gut"\nquery = "gut"\nsources = ["pubmed","URL"]',
        'name = "Gut"\nquery = "gut"\narxiv_categories = ["URL"]',
        'name = "Gut"\nquery = "gut"\n"URL" = 1',
        'name = "URL"\nquery = "(gut"',
        'name = "URL"\nquery = URL',
    ],
)
def test_value_in_toml_is_not_quoted(cli, saved, lines, url):
    status, out, err = cli("batch", saved(f"[[topic]]\n{lines}".replace("URL", url)), *ONE_DAY)
    assert status == 2
    assert "zq" not in out + err


@pytest.mark.parametrize(
    "text",
    [
        'title = "URL"\n[[topic]]\nname = "Gut"\nquery = "gut"',
        '[[topic]]\nname = "URL"\nquery = "gut"',
    ],
)
def test_secret_does_not_head_a_report(cli, saved, text):
    status, _, err = cli("batch", saved(text.replace("URL", SECRET_URLS[0])), *ONE_DAY)
    assert status == 2
    assert "looks like a secret" in err


def test_error_still_says_what_is_wrong_and_where(cli, saved):
    _, out, err = cli("batch", saved(f"(gut  # {SECRET_URLS[0]}\n(https://a.org\n"), *ONE_DAY)
    assert "line 2 ((https://xxxxx): an unclosed bracket at character 1" in err
    assert [each["query"] for each in json.loads(out)["suggestions"]] == ["(gut)"]


@pytest.mark.parametrize(
    "text",
    [
        "# SECRET\nhttps://github.com/x  # SECRET\n",
        '[[topic]]  # SECRET\nname = "Code"#SECRET\nquery = """\nhttps://github.com/x # SECRET\n"""',
    ],
)
def test_ordinary_url_and_comments_are_accepted(cli, upstream, saved, text):
    paper = upstream.add(Invented("biorxiv", "Code at https://github.com/x"))
    flags = ("--from", paper.day, "--to", paper.day, "--sources", "biorxiv")
    assert paper.id in cli("batch", saved(text.replace("SECRET", SECRET_URLS[0])), *flags)[1]
    assert paper.id in cli("scan", "https://github.com/x", *flags)[1]


def test_every_scheme_of_apprise_is_a_secret():
    for scheme in N_MGR.schemas():
        with pytest.raises(InvalidRequest):
            refuse_secret(f"{scheme}://token", "the query")


def test_other_callers_may_search_for_any_url(scan):
    assert scan("json://example.org/x", sources=["biorxiv"])["status"] == "ok"
