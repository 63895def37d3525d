"""`make demo`: a real scan of the fake upstream."""

import json
import os
import subprocess
import sys
import tempfile
from datetime import date

from tests.fake import Invented, Upstream

QUERY = "protein language model OR protein LM"
WINDOW = ["--from", "2026-06-01", "--to", "2026-06-07"]


def papers():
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
    ]


def main():
    print("Scanning a fake of the four services on this machine. All records are invented.\n")
    with Upstream(papers()) as upstream, tempfile.TemporaryDirectory() as cache:
        env = os.environ | upstream.env | {"LITCOACH_CACHE_DIR": cache, "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-m", "litcoach", "scan", QUERY, *WINDOW, "--format"]
        sys.stdout.flush()
        subprocess.run([*command, "table"], env=env, check=True)
        response = json.loads(subprocess.check_output([*command, "json"], env=env))
    merged = next(record for record in response["records"] if record["also_versions"])
    print("One paper was found in three places. Its merged record:")
    print(json.dumps(merged, indent=2, ensure_ascii=False))
    print(f'\nFor a live search:\n  .venv/bin/litcoach scan "{QUERY}" --last 7d')


if __name__ == "__main__":
    main()
