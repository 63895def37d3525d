"""`make demo`: a real scan and a real watch of the fake upstream."""

import json
import os
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path

from tests.fake import Invented, Upstream
from tests.fake.papers import arxiv_filler

QUERY = "protein language model OR protein LM"
WATCHLIST = [QUERY, "organoid AND (gut OR liver) NOT mouse"]
TOPICS = f"""
title = "Lake lab"

[[topic]]
name = "Protein language models"
query = "{WATCHLIST[0]}"

[[topic]]
name = "Organoids"
query = "{WATCHLIST[1]}"
"""
WINDOW = ["--from", "2026-06-01", "--to", "2026-06-07"]


def papers():
    """Return what the fake serves, which includes one paper in three places."""
    team = [("Ann B", "Heron"), ("Cy", "de la Grebe"), ("", "Invented Folding Consortium")]
    title = "A protein language model predicts the stability of β-barrels"
    abstract = "We score 10,000 invented barrels with a protein LM, and fold the best."
    return [
        Invented("arxiv", title, abstract, date(2026, 6, 1), team),
        Invented(
            "biorxiv", title.replace("β", "{beta}"), f"Background{abstract}", date(2026, 6, 2), team
        ),
        Invented("pubmed", f"{title}.", abstract, date(2026, 6, 5), team, doi="10.5555/invented.1"),
        Invented(
            "medrxiv",
            "Protein language models triage variants of unknown significance",
            day=date(2026, 6, 4),
            authors=[("Di", "Plover"), ("Ed", "Kestrel"), ("Flo", "Avocet"), ("Gil", "Tern")],
        ),
        Invented(
            "arxiv", "Small protein LMs are enough", day=date(2026, 6, 3), authors=[("Hal", "Wren")]
        ),
        Invented("pubmed", "Protein language models: an editorial", "", date(2026, 6, 6)),
        Invented("biorxiv", "The language of bees"),
        Invented(
            "biorxiv",
            "Liver organoids keep time without light",
            day=date(2026, 6, 6),
            authors=[("Ida", "Curlew"), ("Jo", "Dunlin")],
        ),
        Invented(
            "biorxiv",
            "WITHDRAWN: Gut organoids that hum",
            day=date(2026, 6, 5),
            authors=[("Kit", "Shrike")],
            version=2,
        ),
        *arxiv_filler(),
    ]


def main():
    """Print a scan and one merged record, and write a watch's page to demo.html."""
    print("Scanning a fake of the four services on this machine. All records are invented.\n")
    with Upstream(papers()) as upstream, tempfile.TemporaryDirectory() as cache:
        env = os.environ | upstream.env | {"LITCOACH_CACHE_DIR": cache, "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-m", "litcoach", "scan", QUERY, *WINDOW, "--format"]
        sys.stdout.flush()
        subprocess.run([*command, "table"], env=env, check=True)
        response = json.loads(subprocess.check_output([*command, "json"], env=env))
        watchlist = Path(cache, "lab.toml")
        watchlist.write_text(TOPICS)
        watch = ["watch", watchlist, *WINDOW, "--output", "demo.html"]
        subprocess.run([sys.executable, "-m", "litcoach", *watch], env=env, check=True)
    merged = next(record for record in response["records"] if record["also_versions"])
    print("One paper was found in three places. Its merged record:")
    print(json.dumps(merged, indent=2, ensure_ascii=False))
    print("\nA watch of two topics wrote its page to demo.html. Open it in a browser.")
    print(f'\nFor a live search:\n  .venv/bin/litcoach scan "{QUERY}" --last 7d')


if __name__ == "__main__":
    main()
