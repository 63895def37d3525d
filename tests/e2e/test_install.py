import json
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.fake.papers import one_of_each
from tests.support import ROOT


def test_wheel_holds_the_typed_package_and_runs_a_scan(upstream, event, tmp_path):
    upstream.add(*one_of_each())
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path))
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert (site / "litcoach/py.typed").exists()
    code = (
        "import litcoach, runpy; assert '/site/' in litcoach.__file__; runpy.run_module('litcoach')"
    )
    command = [sys.executable, "-c", code, "invoke", "-"]
    output = subprocess.check_output(command, input=json.dumps(event()), cwd=site, text=True)
    assert len(json.loads(output)["records"]) == 4
