"""`litcoach watch --notify`, delivered through Apprise to servers on loopback."""

import base64
import email
import json
import logging
import re
import socket
import sys
import tempfile
from urllib.parse import parse_qs

import pytest
from apprise import Apprise
from apprise.plugins import N_MGR, mailgun

from tests.e2e.watching import day
from tests.fake import Invented
from tests.fake.inboxes import SECRET
from tests.support import SOURCES

HOSTILE = "<!channel> <@U1> @everyone @here [x](//evil.example) <img src=x> :smile: {{app_id}} *b*"
CHATS = {
    "json": "json://{host}/hook",
    "mattermost": "mmost://{host}/token",
    "rocket": "rocket://tokena/tokenb@{host}?avatar=no",
    "slack": "slack://T0000/B0000/token",
    "slack-blocks": "slack://T0000/B0000/token?blocks=yes",
    "discord": f"discord://{'1' * 24}/{'t' * 64}",
    "telegram": "tgram://123456789:token/100",
    "telegram-markdown": "tgram://123456789:token/100?format=markdown",
}
SERVICES = CHATS | {
    "form": "form://{host}/hook",
    "xml": "xml://{host}/hook",
    "apprise": "apprise://{host}/token",
    "mailgun": "mailgun://watch@example.org/key/me@example.org",
    "ses": "ses://watch@example.org/KEYID/secret/us-east-1/me@example.org",
    "matrix": "matrix://token@{host}/!room:example.org",
    "matrix-v2": "matrix://token@{host}/!room:example.org?v=2",
    "matrix-webhook": "matrix://me:token@{host}?mode=matrix",
    "matrix-slack": "matrix://me:token@{host}?mode=slack",
    "matrix-hookshot": "matrix://me:token@{host}?mode=hookshot",
    "ntfy": "ntfy://{host}/topic?mode=private",
}
MATRIX_REPLY = {"user_id": "@me:example.org", "room_id": "!room:example.org", "content_uri": "mxc://a/b"}  # fmt: skip


@pytest.fixture(autouse=True)
def _real_time_to_send(clock):
    clock.run_at(5)  # On a busy machine, the usual speed leaves too little time.


@pytest.fixture
def chat(hook, monkeypatch):
    """Gives a service's URL. Those whose host is fixed are pointed at the webhook."""
    monkeypatch.setattr(N_MGR["slack"], "webhook_url", f"http://{hook.host}")
    monkeypatch.setattr(N_MGR["discord"], "notify_url", f"http://{hook.host}")
    monkeypatch.setattr(N_MGR["tgram"], "notify_url", f"http://{hook.host}/bot")
    monkeypatch.setitem(mailgun.MAILGUN_API_LOOKUP, "us", f"http://{hook.host}/")
    # SES sets its address on each instance, which a property overrides.
    ses_url = property(lambda _: f"http://{hook.host}", lambda *_: None)
    monkeypatch.setattr(N_MGR["ses"], "notify_url", ses_url, raising=False)

    def url_of(name):
        if name.startswith("matrix"):
            hook.reply = json.dumps(MATRIX_REPLY).encode()
        return SERVICES[name].format(host=hook.host)

    return url_of


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder for temporary files, which starts empty."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def text_of(post):
    """Return a message's text, wherever its service keeps it."""
    for key in ("message", "content", "text"):
        if key in post:
            return post[key]
    [attachment] = post["attachments"]
    return attachment.get("text") or attachment["blocks"][1]["text"]["text"]


def test_mail_has_the_titles_and_the_page(watch, upstream, mailbox):
    paper = upstream.add(Invented("biorxiv", "Organoids at p < 0.05 & [Ca]"))
    watch(8, "--notify", mailbox.url)

    [mail] = mailbox.mails
    assert mail["Subject"] == "litcoach: 1 paper"
    link = f'{paper.key}v1">Organoids at p &lt; 0.05 &amp; [Ca]</a>'
    assert link in mail.get_body(["html"]).get_content()
    [page] = mail.iter_attachments()
    assert page.get_filename() == "report.html"
    assert paper.key.encode() in page.get_payload(decode=True)


@pytest.mark.parametrize("name", ["form", "apprise", "mailgun", "ses", "matrix"])
def test_page_is_attached_and_no_other_file(watch, upstream, hook, chat, temporary, tmp_path, monkeypatch, name):  # fmt: skip
    upstream.add(Invented("biorxiv"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.html").write_text("A private note")
    watch(8, "--notify", chat(name))

    sent = b"".join(hook.bodies)
    if name == "ses":
        [raw] = parse_qs(sent)[b"RawMessage.Data"]
        mail = email.message_from_bytes(base64.b64decode(raw))
        sent = b"".join(part.get_payload(decode=True) for part in mail.get_payload())
    assert b"<!doctype html>" in sent.lower()
    assert b"is attached" in sent
    assert b"private note" not in sent
    assert list(temporary.iterdir()) == []


def test_page_is_private_and_removed_though_the_service_hangs(watch, upstream, clock, hook, temporary, monkeypatch):  # fmt: skip
    modes = []

    def hang(*_, attach, **__):
        modes.extend(folder.stat().st_mode & 0o777 for folder in temporary.iterdir())
        return hook.closing.wait() if attach else True

    monkeypatch.setattr(N_MGR["json"], "notify", hang)
    upstream.add(Invented("biorxiv"))
    clock.run_at(25)
    watch(8, "--notify", hook.url)
    assert modes == [0o700]
    assert list(temporary.iterdir()) == []


def test_digest_is_sent_without_room_for_the_page(watch, upstream, hook, temporary):
    upstream.add(Invented("biorxiv"))
    temporary.rmdir()
    watch(8, "--notify", hook.url)
    [post] = hook.posts
    assert "could not be attached" in post["message"]


@pytest.mark.parametrize("name", ["matrix-v2", "matrix-webhook", "matrix-slack", "matrix-hookshot"])
def test_page_that_would_be_dropped_is_not_promised(watch, upstream, hook, chat, name):
    upstream.add(Invented("biorxiv"))
    watch(8, "--notify", chat(name))
    assert "attached" not in str(hook.posts)
    assert "litcoach report WATCHLIST" in str(hook.posts)


def test_watchlist_cannot_add_a_header_or_a_tag(cli, upstream, clock, mailbox, tmp_path):
    upstream.add(Invented("biorxiv"))
    clock.set(f"{day(8)}T12:00")
    path = tmp_path / "lab.toml"
    path.write_text('title = "=?utf-8?q?=0A?= Bcc: a@example.org"\n[[topic]]\nname = "<img src=x>"\nquery = "organoid"')  # fmt: skip
    assert cli("watch", path, "--sources", "biorxiv", "--notify", mailbox.url)[0] == 0

    [mail] = mailbox.mails
    assert mail["Bcc"] is None
    assert mail["Subject"] == "= ?utf-8?q?=0A?= Bcc: a@example.org: 1 paper"
    assert "&lt;img src=x&gt;" in mail.get_body(["html"]).get_content()


def test_refused_page_does_not_stop_the_watch(watch, upstream, mailbox):
    paper = upstream.add(Invented("biorxiv"))
    mailbox.refuses_files = True
    watch(8, "--notify", mailbox.url)

    [mail] = mailbox.mails
    assert "litcoach report WATCHLIST --number 1" in mail.get_body(["html"]).get_content()
    assert watch(8, "--number", 1, command="report")["papers"][0]["id"] == paper.id


def test_page_that_is_too_large_is_left_out(watch, upstream, hook, monkeypatch):
    monkeypatch.setattr("litcoach._cli.notify._MAX_PAGE_BYTES", 1000)
    upstream.add(Invented("biorxiv"))
    watch(8, "--notify", hook.url)

    [post] = hook.posts
    assert not post["attachments"]
    assert "too large to attach. For the whole report, run: litcoach report" in post["message"]


@pytest.mark.parametrize("name", CHATS)
def test_title_is_no_markup_and_its_link_works(watch, upstream, hook, chat, name):
    paper = upstream.add(Invented("biorxiv", f"Organoids {HOSTILE}"))
    if "telegram" in name:  # It would take a shorter message as the caption of its file.
        upstream.add(*(Invented("medrxiv") for _ in range(15)))
    watch(8, "--notify", chat(name))

    [post] = hook.posts
    text = text_of(post)
    assert "everyone" in text
    for markup in ("<!", "@", "[x]", "<img", ":smile:", "{{", "*b*"):
        assert markup not in text
    assert f"https://www.biorxiv.org/content/{paper.key}v1" in text


@pytest.mark.parametrize(
    ("name", "limit", "has_page"),
    [
        ("discord", 2000, True),
        ("mattermost", 4000, False),
        ("ntfy", 4095, False),
        ("rocket", 1000, False),
        ("slack", 7000, False),
        ("slack-blocks", 3000, False),
        ("telegram", 4096, True),
    ],
)
def test_busy_week_is_one_message(watch, upstream, hook, chat, name, limit, has_page):
    upstream.add(*(Invented("biorxiv") for _ in range(120)))
    upstream.fail("pubmed", 403)
    watch(8, "--notify", chat(name))

    [post] = hook.posts
    text = text_of(post)
    assert len(text.encode()) <= limit
    assert "PubMed could not be searched" in text
    assert text.count("https://www.biorxiv") + int(re.search(r"and (\d+) more", text)[1]) == 120
    assert hook.uploads == has_page
    assert ("is attached" in text) == has_page


def test_ntfy_gets_greek_titles_as_a_message_and_not_a_file(watch, upstream, hook, chat):
    upstream.add(*(Invented("biorxiv", f"Organoid {n} {'αβγδεζηθ ' * 20}") for n in range(40)))
    watch(8, "--notify", chat("ntfy"))
    [post] = hook.posts
    assert "αβγδεζηθ" in post["message"]


def test_quiet_run_is_not_sent_but_an_outage_is(watch, cli, upstream, hook):
    watch(8, "--notify", hook.url)
    assert "starts a new state" in hook.posts.pop()["message"]
    watch(9, "--notify", hook.url)
    assert hook.posts == []

    upstream.fail("pubmed", 403)
    watch(10, "--notify", hook.url)
    assert hook.posts.pop()["title"] == "litcoach: 0 papers, and some may be missing"
    for target in (*SOURCES, "europepmc"):
        upstream.fail(target, 403)
    cli("cache", "clear")
    watch(11, "--notify", hook.url, status=1)
    assert [post["title"] for post in hook.posts] == ["litcoach: no search could be made"]


def test_message_names_the_run_whose_report_has_its_papers(watch, cli, queries, upstream, hook, chat):  # fmt: skip
    watch(8)
    watch(9)
    paper = upstream.add(Invented("biorxiv", day=day(9)))
    watch(10, "--notify", chat("slack"))

    [post] = hook.posts
    assert "--number 3 " in text_of(post)
    assert paper.key in cli("report", queries, "--number", "3")[1]


def test_match_without_an_abstract_is_sent_like_any_other(watch, upstream, hook):
    watch(8)
    upstream.add(Invented("pubmed", "Organoids: a letter", abstract="", day=day(8)))
    watch(9, "--notify", hook.url)

    [post] = hook.posts
    assert post["title"] == "litcoach: 1 paper"
    assert "Organoids: a letter" in post["message"]
    assert "No papers for: gut." in post["message"]
    run = watch(9, "--list", command="report")["runs"][-1]
    assert (run["papers"], run["only_on_pages"], run["queries"][0]["count"]) == (1, 1, 1)


def test_advice_on_a_query_is_sent_once(watch, queries, upstream, hook):
    upstream.add(Invented("biorxiv", "Newts aloft"))
    watch(8)
    queries.write_text("newts or toads\n")
    watch(9, "--notify", hook.url)
    watch(10, "--notify", hook.url)
    [post] = hook.posts
    assert "newts OR toads" in post["message"]


@pytest.mark.parametrize("fault", ["refuses", "hangs"])
def test_state_waits_for_every_address(
    watch, cli, queries, state, upstream, clock, hook, mailbox, caplog, tmp_path, fault
):
    caplog.set_level(logging.WARNING, "mail.log")  # the test's own server
    caplog.set_level(logging.DEBUG)
    paper = upstream.add(Invented("biorxiv"))
    flags = ("--notify", hook.url, "--notify", mailbox.url, "--output", tmp_path / "new.json")
    hook.status = 500
    hook.hangs = fault == "hangs"
    clock.set(f"{day(8)}T12:00")
    clock.run_at(25)

    status, out, err = cli("watch", queries, *flags)

    assert status == 1
    assert json.loads(out)["error"]["code"] == "notify_failed"
    reason = "no answer within 60 s" if hook.hangs else "HTTP 500 Internal Server Error"
    assert f"address 1 of --notify refused the digest ({reason})" in err
    assert len(mailbox.mails) == 1

    hook.status = 200
    hook.hangs = False
    watch(8, *flags)
    assert paper.key in hook.posts[0]["message"]
    assert len(mailbox.mails) == 1
    assert watch(9)["papers"] == []
    assert SECRET not in out + err + caplog.text
    assert SECRET.encode() not in state.read_bytes()


@pytest.mark.parametrize(
    ("name", "status"), [*((name, 302) for name in SERVICES), ("json", 301), ("json", 307)]
)
def test_redirect_is_not_delivery(watch, upstream, hook, chat, name, status):
    paper = upstream.add(Invented("biorxiv"))
    hook.status = status
    response = watch(8, "--sources", "biorxiv", "--notify", chat(name), "--output", "/dev/null", status=1)  # fmt: skip
    assert hook.bodies
    assert response["error"]["code"] == "notify_failed"
    assert watch(8, "--sources", "biorxiv")["papers"][0]["id"] == paper.id


def test_address_may_ask_for_redirects(watch, hook):
    hook.status = 302
    watch(8, "--notify", f"{hook.url}?redirect=yes")


def test_variable_holds_several_urls_and_flags_replace_it(watch, upstream, hook, mailbox, monkeypatch):  # fmt: skip
    monkeypatch.setenv("LITCOACH_NOTIFY", f" {hook.url},{hook.url}\n{mailbox.url} ")
    watch(8)
    upstream.add(Invented("biorxiv"))
    watch(9, "--notify", mailbox.url)
    monkeypatch.setenv("LITCOACH_NOTIFY", " ")
    upstream.add(Invented("biorxiv"))
    watch(10)
    assert len(hook.posts) == 2
    assert len(mailbox.mails) == 2


@pytest.mark.parametrize(
    ("url", "password"),
    [
        ("mailtos://127.0.0.1:9?user=me&pass=a%20%26%3B%252541&from=me@example.org", "a &;%41"),
        ("mailtos://me:a%20%26%3B%2541@127.0.0.1:9?from=me@example.org", "a &;%41"),
    ],
)
def test_password_is_read_as_the_manual_says(url, password):
    assert Apprise.instantiate(url).password == password


def test_dry_run_sends_nothing(watch, upstream, hook):
    upstream.add(Invented("biorxiv"))
    assert watch(8, "--dry-run", "--notify", hook.url)["papers"]
    assert hook.posts == []


@pytest.mark.parametrize("url", ["", SECRET, f"nosuch://{SECRET}", f"json://HOST/{SECRET}?method=x"])  # fmt: skip
def test_bad_url_stops_the_run_at_once(cli, queries, state, upstream, hook, caplog, url):
    url = url.replace("HOST", hook.host)
    status, out, err = cli("watch", queries, "--notify", hook.url, "--notify", url)
    assert status == 2
    assert "address 2 of --notify" in err
    assert SECRET not in out + err + caplog.text
    assert not state.exists()
    assert not upstream.calls_to(*SOURCES)


def test_missing_extra_is_named(cli, queries, state, hook, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    monkeypatch.delitem(sys.modules, "litcoach._cli.recipient", raising=False)
    status, _, err = cli("watch", queries, "--notify", hook.url)
    assert status == 2
    assert "the notify extra" in err
    assert not state.exists()


def test_error_that_stops_the_run_is_sent(watch, queries, state, hook):
    state.write_text("not a state")
    watch(8, "--notify", hook.url, status=1)
    assert "is damaged" in hook.posts.pop()["message"]
    queries.write_text("(organoid\n")
    watch(8, "--notify", hook.url, status=2)
    assert "line 1" in hook.posts.pop()["message"]


def test_address_that_accepted_gets_only_what_is_new_while_another_refuses(watch, upstream, hook, mailbox):  # fmt: skip
    def run(today, status, to=SECRET):
        urls = ("--notify", hook.url, "--notify", mailbox.url.replace(SECRET, to))
        watch(today, "--sources", "biorxiv", *urls, "--output", "/dev/null", status=status)
        return mailbox.mails[-1].get_body(["html"]).get_content()

    upstream.add(Invented("biorxiv", "Gut in sand"))
    hook.status = 401
    assert "in sand" in run(8, 1)
    upstream.add(Invented("biorxiv", "Gut of geese", day=day(9)))
    second = run(15, 1)
    assert ("of geese" in second, "in sand" in second, "new state" in second) == (
        True,
        False,
        False,
    )
    run(15, 1)
    assert len(mailbox.mails) == 2
    assert "in sand" in run(15, 1, to="another")
    watch(15, "--sources", "biorxiv", "--notify", mailbox.url)
    assert len(mailbox.mails) == 3
    assert watch(15, "--sources", "biorxiv")["papers"] == []


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (404, "HTTP 404 Not Found"),
        (302, "HTTP 302 Found"),
        ("closed port", "nothing listens at its host and port"),
        ("no TLS", "TLS could not be set up"),
        ("mail refused", "SMTP 550: it does not take"),
    ],
)
def test_error_says_why_an_address_refused(cli, queries, hook, mailbox, fault, reason):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = {
            "closed port": f"json://127.0.0.1:{unheard.getsockname()[1]}/{SECRET}",
            "no TLS": mailbox.url.replace("mailto:", "mailtos:"),
            "mail refused": mailbox.url,
        }.get(fault, hook.url)
        hook.status = fault
        mailbox.refuses_all = True
        status, out, err = cli("watch", queries, "--sources", "biorxiv", "--notify", url)
    assert status == 1
    assert f"refused the digest ({reason}" in err
    assert SECRET not in out + err
    assert "127.0.0.1" not in err
